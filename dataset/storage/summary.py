"""What a crawl holds, in a few counts."""

from collections import Counter
from dataclasses import dataclass

from dataset.roles import ROLES
from dataset.storage.crawl import Crawl


@dataclass(frozen=True)
class Summary:
    pages: int
    redirects: int
    links: dict[str, int]
    skipped: dict[str, int]


def summarise(crawl: Crawl) -> Summary:
    pages = redirects = 0
    skipped: Counter[str] = Counter()
    links = dict.fromkeys(ROLES, 0)
    for table in crawl.scan("pages", ["redirect", "skipped", *ROLES]):
        pages += len(table) - table[ROLES[0]].null_count
        redirects += len(table) - table["redirect"].null_count
        skipped.update(filter(None, table["skipped"].to_pylist()))
        for role in ROLES:
            links[role] += sum(filter(None, table[role].to_pylist()))
    return Summary(pages, redirects, links, dict(skipped.most_common()))
