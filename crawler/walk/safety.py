"""URLs that may change something when requested, whatever the labeller called their links."""

import re
from urllib.parse import unquote

_VERBS = (
    "delete|del|remove|destroy|trash|purge|vote|upvote|downvote|unvote|unsubscribe|unfollow|"
    "unwatch|unlike|rollback|revert|deactivate|checkout"
)
# These also name things, so they count only where the path ends or an id follows.
_WEAK_VERBS = (
    "like|follow|flag|subscribe|cancel|approve|ban|hide|dismiss|favorite|favourite|fave|reset|buy"
)
_OBJECTS = "post|comment|item|user|account|up|down|all|topic|thread|entry|message|record|me|confirm"
_BASKETS = "cart|basket|bag|wishlist|favorites|favourites|compare"

_ALWAYS = re.compile(
    r"(?:\w+[-_:]){0,2}(?:user)?(?:(?:log|sign)[-_ ]?(?:out|off)|abmelden|deconnexion)(?:[-_]\w+)?|"
    rf"(?:add[-_ ]?(?:to|2)?|remove[-_ ]?from)[-_ ]?(?:{_BASKETS})(?:[-_]\w+)?|"
    r"mark[-_]?(?:all[-_])?(?:as[-_])?read"
)
_BASKET_CHANGE = re.compile(
    rf"(?:^|[/=])(?:{_BASKETS})(?:\.\w+)?[-_/?]?(?:add|update|change|clear|empty|remove)\b"
)
_COMMAND = re.compile(
    rf"(?:{_VERBS})(?:[-_:]?(?:{_OBJECTS})|[-_:]\d+)?|(?:{_OBJECTS})[-_:]?(?:{_VERBS})"
)
_WITH_VERB = re.compile(rf"(?:{_VERBS})(?:[-_:][a-z0-9]+){{1,2}}|[a-z0-9]+[-_:](?:{_VERBS})")
_WEAK = re.compile(_WEAK_VERBS)
# A verb in a manual, or straight after one of the shelves, is the name of a page.
_MANUALS = frozenset(["doc", "docs", "documentation", "manual", "reference", "library", "man"])
_SHELVES = frozenset(["wiki", "tag", "tags", "tagged", "category", "topics", "dictionary"])
_ENDING = re.compile(r"(\.(php\d?|aspx?|ashx|jsp|do|action|cgi|pl|cfm|json|html?))?(;.*)?$")
_COMMAND_KEYS = frozenset(
    ["action", "act", "a", "do", "op", "cmd", "mode", "task", "method", "route"]
)
_ORDERS = re.compile(r"add|save|update|watch|clear|empty|edit|submit|confirm")
_TOKEN_KEYS = re.compile(
    r"_?(wp)?nonce|_?(csrf|xsrf)\w*|sesskey|sectok|authenticity_token|form_key"
)
_WORTH_A_LOOK = re.compile(
    rf"out|off|abmelden|deconnexion|read|[?%]|{_BASKETS}|{_VERBS}|{_WEAK_VERBS}"
)


def changes_state(url: str) -> bool:
    rest = url.split("/", 3)[-1]
    if not _WORTH_A_LOOK.search(rest.lower()):
        return False
    path, _, query = rest.partition("?")
    segments = [_ENDING.sub("", part) for part in _words(path).split("/") if part]
    if _BASKET_CHANGE.search(_words(rest)) or _path_commands(segments, bool(query)):
        return True
    for parameter in re.split("[&;]", query):
        key, _, value = map(_words, parameter.partition("="))
        if _is_verb(key) or _TOKEN_KEYS.fullmatch(key):
            return True
        if key in _COMMAND_KEYS and (
            _ORDERS.fullmatch(value) or any(map(_is_verb, re.split("[/.]", value)))
        ):
            return True
        if key not in ("q", "s", "search", "tag") and _ALWAYS.fullmatch(value):
            return True
    return False


def _path_commands(segments: list[str], has_query: bool) -> bool:
    has_id = has_query or any(map(str.isdecimal, segments))
    for at, name in enumerate(segments):
        if _ALWAYS.fullmatch(name):
            return True
        before, after = segments[:at], segments[at + 1 :]
        if not has_id and (_MANUALS.intersection(before) or _SHELVES.intersection(before[-1:])):
            continue
        id_follows = after[0].isdecimal() if after else has_query
        if (
            _COMMAND.fullmatch(name)
            or (id_follows and _WITH_VERB.fullmatch(name))
            or ((id_follows or not after) and _WEAK.fullmatch(name))
        ):
            return True
    return False


def _is_verb(name: str) -> bool:
    return any(pattern.fullmatch(name) for pattern in (_ALWAYS, _COMMAND, _WITH_VERB, _WEAK))


def _words(text: str) -> str:
    """Lower case, with camelCase cut into words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", unquote(text)).lower()
