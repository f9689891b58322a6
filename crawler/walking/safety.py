"""URLs that may change something when requested, whatever the labeller called their links."""

import re
from urllib.parse import unquote

_VERBS = (
    "logout|logoff|signout|signoff|abmelden|deconnexion|delete|del|remove|destroy|trash|purge|"
    "vote|upvote|downvote|unvote|unsubscribe|unfollow|unwatch|unlike|rollback|revert|deactivate|"
    "addtocart|addtobasket|addtobag|addtowishlist|addcart|cartadd|basketadd|markread|checkout"
)
# These also name things, so they count only on their own.
_WEAK_VERBS = (
    "like|follow|flag|subscribe|cancel|approve|ban|hide|dismiss|favorite|favourite|fave|reset|buy"
)
_JOINED = re.compile(
    r"(log|sign)[-_ ]?(out|off)|add[-_ ]?(?:to|2)[-_ ]?(cart|basket|bag|wishlist)|"
    r"(cart|basket)[-_/](add|update|clear|empty)|mark[-_](?:all[-_])?(?:as[-_])?read|remove[-_]from"
)
_NAME = re.compile(
    rf"(?:{_VERBS})(?:[-_:][a-z0-9]+)?|[a-z0-9]+[-_:](?:{_VERBS})|{_WEAK_VERBS}|"
    r"(?:delete|remove|vote|logout)(?:post|comment|item|user|account|up|down|all)|\w*:?userlogout"
)
_WHOLE = re.compile(_VERBS)
_SCRIPT = re.compile(r"\.(php\d?|aspx?|ashx|jsp|do|action|cgi|pl|cfm|json)$")
_COMMAND_KEYS = frozenset(
    ["action", "act", "a", "do", "op", "cmd", "mode", "task", "method", "route"]
)
_COMMANDS = re.compile(r"add|save|update|watch|clear|empty|edit|submit|confirm")
_TOKEN_KEYS = re.compile(
    r"_?(wp)?nonce|_?(csrf|xsrf)\w*|sesskey|sectok|authenticity_token|form_key"
)
_WORTH_A_LOOK = re.compile(
    r"out|off|del|vote|cart|basket|bag|[?%]|" + f"{_VERBS}|{_WEAK_VERBS}|wish|read"
)


def changes_state(url: str) -> bool:
    rest = url.split("/", 3)[-1]
    if not _WORTH_A_LOOK.search(rest.lower()):
        return False
    path, _, query = rest.partition("?")
    if any(map(_is_verb, _words(path).split("/"))):
        return True
    for parameter in re.split("[&;]", query):
        key, _, value = map(_words, parameter.partition("="))
        if _is_verb(key) or _TOKEN_KEYS.fullmatch(key):
            return True
        if key in _COMMAND_KEYS and (
            _COMMANDS.fullmatch(value) or any(map(_is_verb, re.split("[/.]", value)))
        ):
            return True
        if value.endswith("logout") and key not in ("q", "search", "tag"):
            return True
    return False


def _words(text: str) -> str:
    """Lower case, with camelCase cut into words and set phrases joined into one."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", unquote(text)).lower()
    return _JOINED.sub(_joined, text)


def _joined(found: re.Match[str]) -> str:
    if found[1]:
        return "logout"
    return "addtocart" if found[3] or found[4] else "delete"


def _is_verb(segment: str) -> bool:
    name = _SCRIPT.sub("", segment.partition(";")[0])
    if name.endswith((".html", ".htm")):  # a manual's sql-delete.html is only a page
        return bool(_WHOLE.fullmatch(name.rpartition(".")[0]))
    return bool(_NAME.fullmatch(name) or name.endswith("user-logout"))
