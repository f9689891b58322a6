"""Links into parts of a site that never end."""

import re
from collections import Counter

_LONGEST_URL = 2_000
_DEEPEST_PATH = 16
_ALLOWANCES = {"trap-calendar": 12, "trap-facets": 20, "trap-paging": 200}

_SESSION = re.compile(
    r"(?i);jsessionid=[^?/]*|/\(S\(\w+\)\)|(?<=[?&])(?:"
    r"(?:\w*sess(?:ion)?_?id|session|sess|oscsid|zenid|cfid|cftoken|utm_\w+|[fg]b?clid)=[^&]*|"
    r"(?:sid|s|token|ssid|t)=(?=[a-z-]*\d)[\w-]{12,}|sid=(?=\d*[a-z])\w+)(?:&|$)"
)
_HISTORY = re.compile(
    r"[?&;](oldid|diff|rev|rev2[^=]*|revision|action=(history|diff)|do=(revisions|diff))(=|&|$)"
)
_DATE = re.compile(
    r"(?<![\w.])\d{4}([-/_]\d\d?){1,2}/?(?=$|[?&]|\.html?)|[?&](year|month|week|day|date|[ym])=[-\d]|"
    r"calendar\W.*\d"
)
_NAMES_A_PAGE = re.compile(
    r"\w*id|title|name|t|p|f|topic|thread|post|article|item|product|doc|path|route"
)
_PAGING = frozenset(["page", "paged", "start", "offset", "pg", "from", "pagenum"])
_PATH_PARAMETER = re.compile(r"/([a-z]+):([^/]*)(?=/)")


def without_session(url: str) -> str:
    """One name for all the URLs that differ only in a session id or tracking parameters."""
    if "=" not in url and "(" not in url:
        return url
    plain = _SESSION.sub("", url)
    return url if plain == url else plain.rstrip("?&")


class Traps:
    """Calendars, facets and paging make links to more of themselves; each gets an allowance."""

    def __init__(self) -> None:
        self._used: Counter[tuple[str, str]] = Counter()

    def check(self, url: str, found_on: str) -> str | None:
        """Return the kind of trap, or None and count the URL as admitted."""
        segments = url.partition("?")[0].split("/")[3:]
        if len(url) > _LONGEST_URL or len(segments) > _DEEPEST_PATH:
            return "trap-long-url"
        if len(segments) > len(set(segments)) + 1:
            name, count = Counter(segments).most_common(1)[0]
            if count > (4 if name.isdecimal() else 2):
                return "trap-repeating-path"
        if "?" in url and _HISTORY.search(url):
            return "trap-history"
        if family := _family(url, found_on):
            if self._used[family] >= _ALLOWANCES[family[0]]:
                return family[0]
            self._used[family] += 1
        return None


def _family(url: str, found_on: str) -> tuple[str, str] | None:
    if _DATE.search(url) and _DATE.search(found_on):
        return "trap-calendar", re.sub(r"[\d/_-]+", "", url.partition("?")[0])
    if "?" not in url and url.count(":") < 3:
        return None
    (path, own), (other_path, other) = _parameters(url), _parameters(found_on)
    changed = {key for key in own.keys() | other.keys() if own.get(key) != other.get(key)}
    if not own or path != other_path or any(map(_NAMES_A_PAGE.fullmatch, changed & own.keys())):
        return None
    if changed <= _PAGING and all(own.get(key, "0").isdecimal() for key in changed):
        return "trap-paging", path + repr([own[key] for key in sorted(own.keys() - _PAGING)])
    # A lone parameter that takes another value is how many sites name their pages.
    if len(own) == 1 and len(url.split("&")) == 1 and "," not in url and other.keys() <= own.keys():
        return None
    return "trap-facets", path


def _parameters(url: str) -> tuple[str, dict[str, str]]:
    path, _, query = url.partition("?")
    values: dict[str, str] = dict(_PATH_PARAMETER.findall(path))
    for key, _, value in (pair.partition("=") for pair in re.split("[&;]", query) if pair):
        values[key.lower()] = values.get(key.lower(), "") + value
    return _PATH_PARAMETER.sub("", path), values
