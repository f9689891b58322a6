"""A robots.txt file, read as RFC 9309 says."""

import re
from dataclasses import dataclass, field

from protego import Protego

_PARSED_BYTES = 1 << 20  # the RFC asks for at least 500 KiB
_RECORD = re.compile(r"[ \t]*((?:user|crawl|request)[- ]?\w+|[\w-]+)(?:[ \t]*:|[ \t])(.*)")
_PRODUCT_TOKEN = re.compile(r"[\w-]+|\*(?!\S)|")
_RULE = re.compile(r"allow|d(is+al+[oa]w|iasllow)")  # with the misspellings that Google accepts


@dataclass
class _Group:
    agents: set[str] = field(default_factory=set)
    has_rules: bool = False


class Robots:
    """What a robots.txt says to one crawler.

    Protego matches the paths. The groups are chosen here, since it gives the group of ``link`` to
    ``linkroles``, and ends a group at a ``Crawl-delay`` line, against sections 2.2.1 and 2.2.4.
    """

    def __init__(self, body: bytes, agent: str) -> None:
        self.sitemaps: list[str] = []
        ours = _product_token(agent)
        lines: dict[str, list[str]] = {}  # by agent, from all of its groups
        group = _Group()
        text = body[:_PARSED_BYTES].decode("utf-8-sig", "replace")
        for line in re.split(r"[\r\n]+", text):
            if not (record := _RECORD.match(line.partition("#")[0])):
                continue
            name, value = re.sub("[- ]", "", record[1].lower()), record[2].strip()
            if name == "useragent":
                group = _Group() if group.has_rules else group
                if (token := _product_token(value)) in (ours, "*"):
                    group.agents.add(token)
                    lines.setdefault(token, [])
            elif name == "sitemap":
                self.sitemaps.append(value)
            else:
                group.has_rules |= bool(_RULE.fullmatch(name))
                for token in group.agents:
                    lines[token].append(f"{record[1]}: {value}")
        chosen = lines.get(ours, lines.get("*", []))
        self._rules = Protego.parse("\n".join(["User-agent: *", *chosen]))

    def allows(self, url: str) -> bool:
        """Whether the URL may be requested."""
        return self._rules.can_fetch(url, "*")

    @property
    def delay(self) -> float:
        """The seconds between requests that ``Crawl-delay`` or ``Request-rate`` asks for."""
        rate = self._rules.request_rate("*")
        return max(self._rules.crawl_delay("*") or 0, rate.seconds / rate.requests if rate else 0)


def _product_token(agent: str) -> str:
    """``linkroles`` of ``LinkRoles/0.1 (research crawler)``."""
    token = _PRODUCT_TOKEN.match(agent.strip().lower())
    return token[0] if token else ""
