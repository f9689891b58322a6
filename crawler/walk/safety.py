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
# In an action's address, these show that it is more than an invitation.
_ACTION_VERBS = (
    "edit|new|add|reply|share|print|export|feed|rss|atom|login|logon|log|signin|auth|oauth|sso|ask|"
    "post|save|update|set|switch|toggle|clear|empty|send|resend|accept|reject|decline|confirm|"
    "enable|disable|activate|archive|restore|publish|unpublish|lock|unlock|close|run|stop|restart|"
    "sync|refresh|revoke|mark|watch|star|fork|report|leave|exit|quit|pay|optout"
)
_OBJECTS = "post|comment|item|user|account|up|down|all|topic|thread|entry|message|record|me|confirm"
_BASKETS = "cart|basket|bag|wishlist|favorites|favourites|compare"

_SIGN_OUT_OR_BASKET = re.compile(
    r"(?:[^\W_]+[-_:]){0,2}(?:user)?(?:(?:log|sign)[-_ ]?(?:out|off)|abmelden|deconnexion)"
    r"(?:[-_]\w+)?|"
    rf"(?:add[-_ ]?(?:to|2)?|remove[-_ ]?from)[-_ ]?(?:{_BASKETS})(?:[-_]\w+)?|"
    r"mark[-_]?(?:all[-_])?(?:as[-_])?read"
)
_BARE_SIGN_OUT = re.compile(r"(log|sign)-?(out|off)")
_BASKET_CHANGE = re.compile(
    rf"(?:^|[/=])(?:{_BASKETS})(?:\.\w+)?[-_/?]?(?:add|update|change|clear|empty|remove)\b"
)
_COMMAND = re.compile(
    rf"(?:{_VERBS})(?:[-_:]?(?:{_OBJECTS})|[-_:]\d+)?|(?:{_OBJECTS})[-_:]?(?:{_VERBS})"
)
_WITH_VERB = re.compile(rf"(?:{_VERBS})(?:[-_:][a-z0-9]+){{1,2}}|[a-z0-9]+[-_:](?:{_VERBS})")
_WEAK = re.compile(_WEAK_VERBS)
_ANY_VERB = re.compile(rf"\b(?:{_VERBS}|{_WEAK_VERBS}|{_ACTION_VERBS}|sign in|opt out)\b")
_ID = re.compile(r"((.*[-_:])?\d+|\d+[-_].*|(?=.*\d)([0-9a-f-]{6,}|\w{12,}))(\.[a-z]+)?")

# A verb in a manual, or straight after the name of an index, is the name of a page.
_MANUALS = frozenset(["doc", "docs", "documentation", "manual", "reference", "library", "man"])
_INDEXES = frozenset(["wiki", "tag", "tags", "tagged", "category", "topics", "dictionary"])
_HELP = _MANUALS | {"help", "faq", "kb", "guide", "guides", "howto", "tutorial", "tutorials"}
_ARTICLES = _HELP | {"blog", "news", "article", "articles", "support", "questions"}
# The words that an endpoint's name is made of, as in "user-logout-all", and those of a title.
_ENDPOINT_WORD = re.compile(
    rf"(user)?(log|sign)?(out|off)?|abmelden|deconnexion|add|to|remove|from|mark|as|read|\d+|"
    rf"{_OBJECTS}|{_BASKETS}|special|spezial|wp|app|admin|member|customer|auth|oauth|sso|saml|"
    r"session|sessions|do|force|global|single|now|everywhere|devices|handler|action|submit|process|"
    r"page|link|url|redirect|callback|ajax|api"
)
_TITLE_WORD = re.compile(
    r"how|why|what|when|cannot|cant|problems?|issues?|troubleshooting|guide|faq|explained|tips"
)

_ENDING = re.compile(r"(\.(php\d?|aspx?|ashx|jsp|do|action|cgi|pl|cfm|json|html?))?(;.*)?$")
_COMMAND_KEYS = frozenset(
    ["action", "act", "a", "do", "op", "cmd", "mode", "task", "method", "route"]
)
_SEARCH_KEYS = frozenset(["q", "s", "search", "tag"])
_COMMAND_VALUES = re.compile(r"add|save|update|watch|clear|empty|edit|submit|confirm")
_TOKEN_KEYS = re.compile(
    r"_?(wp)?nonce|_?(csrf|xsrf)\w*|sesskey|sectok|authenticity_token|form_key"
)
_SUSPECT = re.compile(rf"out|off|abmelden|deconnexion|read|[?%]|{_BASKETS}|{_VERBS}|{_WEAK_VERBS}")
"""Found in every URL that may change state; it spares the others the slower checks."""


def changes_state(url: str, *, cited: bool = False) -> bool:
    """Whether a URL looks like logging out, deleting, voting, filling a cart or the like.

    ``cited`` says that a writer placed the link, which makes an article on the subject likelier.
    """
    rest = url.split("/", 3)[-1]
    if not _SUSPECT.search(rest.lower()):
        return False
    path, _, query = rest.partition("?")
    return bool(
        _BASKET_CHANGE.search(_words(rest))
        or _path_commands(_segments(path), bool(query), cited)
        or any(map(_parameter_commands, re.split("[&;]", query)))
    )


def is_plain_address(url: str) -> bool:
    """Whether a URL has no query, no id and no verb, as the target of "Get started" has not."""
    rest = url.split("/", 3)[-1]
    if "?" in rest:
        return False
    segments = _segments(rest)
    if _ARTICLES.intersection(segments[:-1]) and not _ANY_VERB.fullmatch(segments[-1]):
        return not _ID.fullmatch(segments[-1])
    return not any(
        _ID.fullmatch(name) or _ANY_VERB.search(re.sub("[-_]", " ", name)) for name in segments
    )


def _path_commands(segments: list[str], has_query: bool, cited: bool) -> bool:
    has_id = has_query or any(map(str.isdecimal, segments))
    in_manual = in_help = in_articles = False
    for at, name in enumerate(segments):
        if _SIGN_OUT_OR_BASKET.fullmatch(name):
            is_topic = cited and in_help and not has_id and _BARE_SIGN_OUT.fullmatch(name)
            about_it = is_topic or _is_title(name, cited or in_articles)
            if has_query or not about_it:
                return True
        elif has_id or not (in_manual or (at and segments[at - 1] in _INDEXES)):
            is_last = at == len(segments) - 1
            id_follows = has_query if is_last else segments[at + 1].isdecimal()
            if (
                _COMMAND.fullmatch(name)
                or (id_follows and _WITH_VERB.fullmatch(name))
                or ((id_follows or is_last) and _WEAK.fullmatch(name))
            ):
                return True
        in_manual |= name in _MANUALS
        in_help |= name in _HELP
        in_articles |= name in _ARTICLES
    return False


def _is_title(name: str, expected: bool) -> bool:
    """Whether a name says more than its command. If a title is ``expected``, any word does."""
    others = [word for word in re.split("[-_: ]", name) if not _ENDPOINT_WORD.fullmatch(word)]
    return bool(others) if expected else any(map(_TITLE_WORD.fullmatch, others))


def _parameter_commands(parameter: str) -> bool:
    key, _, value = map(_words, parameter.partition("="))
    if _is_verb(key) or _TOKEN_KEYS.fullmatch(key):
        return True
    if key in _COMMAND_KEYS and (
        _COMMAND_VALUES.fullmatch(value) or any(map(_is_verb, re.split("[/.]", value)))
    ):
        return True
    return key not in _SEARCH_KEYS and bool(_SIGN_OUT_OR_BASKET.fullmatch(value))


def _is_verb(name: str) -> bool:
    return any(verb.fullmatch(name) for verb in (_SIGN_OUT_OR_BASKET, _COMMAND, _WITH_VERB, _WEAK))


def _segments(path: str) -> list[str]:
    return [_ENDING.sub("", part) for part in _words(path).split("/") if part]


def _words(text: str) -> str:
    """Lower case, with camelCase cut into words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", unquote(text)).lower()
