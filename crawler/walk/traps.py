"""Links into parts of a site that never end."""

import re
from collections import Counter
from datetime import date
from typing import NamedTuple

_LONGEST_URL = 2_000
_DEEPEST_PATH = 16
_FIRST_YEAR = 1995  # of the web's archives

_HISTORY = re.compile(
    r"[?&;](oldid|diff|rev|rev2[^=]*|revision|action=(history|diff)|do=(revisions|diff))(=|&|$)"
)
_DATE = re.compile(
    r"(?<![\w.])(?P<year>\d{4})([-/_]\d\d?){1,2}/?(?=$|[?&]|\.html?)|"
    r"[?&](year|month|week|day|date|[ym])=[-\d]|"
    r"calendar(\.\w+)?(/day|/week|/month|/year)?(/-?\d|/?\?.*\d)"
)
_OF_EVENTS = re.compile(r"\b([ck]alend[ae]r|cal|events?|agenda|schedule|booking)\b|\?")
_SESSION = re.compile(r"(?<=[?&])(session|sess|sid|ssid|token)=[^&]*")
_NAMES_A_PAGE = re.compile(
    r"\w*id|title|name|t|p|f|topic|thread|post|article|item|product|doc|path|route"
)
_NARROWS_A_LIST = re.compile(
    r".*(sort|order|price|colou?r|size|filter|facet|brand|limit).*|(min|max|f)[_\d].*|dir"
)
_PAGING = frozenset(["page", "paged", "start", "offset", "pg", "from", "pagenum"])
_PATH_PARAMETER = re.compile(r"/([a-z]+):([^/]*)(?=/)")


class _Family(NamedTuple):
    reason: str
    allowance: int
    name: str


class Traps:
    """Calendars, facets and paging make links to more of themselves; each gets an allowance."""

    def __init__(self) -> None:
        self._used: Counter[_Family] = Counter()
        self._values: set[int] = set()  # hashes of each path's parameters with their values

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
        if family := _dates(url, found_on) or self._variants(url, found_on):
            if self._used[family] >= family.allowance:
                return family.reason
            self._used[family] += 1
        return None

    def _variants(self, url: str, found_on: str) -> _Family | None:
        if "?" not in url and url.count(":") < 3:
            return None
        if _SESSION.search(url) and _SESSION.search(found_on):  # too short to know for one
            return _Family("trap-session", 2, _SESSION.sub("", url))
        (path, own), (other_path, other) = _parameters(url), _parameters(found_on)
        fresh = [key for key in own if hash((path, key, own[key])) not in self._values]
        self._values.update(hash((path, *pair)) for pair in own.items())
        changed = {key for key in own.keys() | other.keys() if own.get(key) != other.get(key)}
        if not own or path != other_path or any(map(_NAMES_A_PAGE.fullmatch, changed & own.keys())):
            return None
        if changed <= _PAGING and all(own.get(key, "0").isdecimal() for key in changed):
            listed = repr([own[key] for key in sorted(own.keys() - _PAGING)])
            return _Family("trap-paging", 200, path + listed)
        # A new page brings a new value. Facets pile up values, or combine known ones.
        piled = len(other) > 1 and other.items() < own.items()
        if not piled and any("," not in own[k] and not _NARROWS_A_LIST.fullmatch(k) for k in fresh):
            return None
        return _Family("trap-facets", 20, path)


def _dates(url: str, found_on: str) -> _Family | None:
    if not ((dated := _DATE.search(url)) and _DATE.search(found_on)):
        return None
    past = _FIRST_YEAR <= int(dated["year"] or 0) <= date.today().year
    archive = past and not _OF_EVENTS.search(url.split("/", 3)[3].lower())
    name = re.sub(r"[\d/_-]+", "", url.partition("?")[0])
    return _Family("trap-calendar", 400 if archive else 12, name)


def _parameters(url: str) -> tuple[str, dict[str, str]]:
    """The path, and each parameter's values joined by commas."""
    path, _, query = url.partition("?")
    values: dict[str, str] = dict(_PATH_PARAMETER.findall(path))
    for key, _, value in (pair.partition("=") for pair in re.split("[&;]", query) if pair):
        key = key.lower()
        values[key] = f"{values[key]},{value}" if key in values else value.replace("%2C", ",")
    return _PATH_PARAMETER.sub("", path), values
