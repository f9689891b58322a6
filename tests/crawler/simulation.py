"""A walk over a site that is only a function, with no Scrapy and no network."""

from collections import Counter, deque
from functools import partial
from types import SimpleNamespace

from crawler.walk.fetches import Limits
from crawler.walk.scope import Scope
from crawler.walk.walk import Walk
from dataset.pages.links import Link, Page
from dataset.pages.sessions import carried_parameters
from dataset.pages.visits import Visit
from dataset.urls import resolve
from dataset.walk import WalkPolicy

HOME = "https://example.org/"


def simulate(links_of, text_of=lambda url: "", *, seed=HOME, policy=None, **limits):
    """``links_of`` gives a URL's hrefs, or its hrefs with their roles; ``text_of`` its prose."""
    walk = Walk(Scope({"example.org"}, longest_url=2083), policy or WalkPolicy(), Limits(**limits))
    walk.add_seed(seed)
    fetched, in_flight, most = [], deque(), 0
    while True:
        in_flight += iter(walk.next_fetch, None)
        most = max(most, len(in_flight))
        if not in_flight:
            break
        fetch = in_flight.popleft()
        if fetch.page in walk.sitemaps.files:
            walk.arrive_sitemap(fetch.page, [], [], False)
            continue
        fetched.append(url := fetch.url)
        walk.arrive(fetch.page, _visit(url, links_of(url), text_of(url)), partial(text_of, url))
    skips = Counter(skip.skipped for _, skip in walk.admission.skips)
    skips.update(walk.admission.passed_over.values())
    return SimpleNamespace(
        fetched=fetched, steps=walk.walkers.steps, skips=skips, most_in_flight=most
    )


def _visit(url, links, text):
    links = links if isinstance(links, dict) else dict.fromkeys(links, "navigation")
    targets = [resolve(href, url) for href in links]
    columns = {name: [""] * len(links) for name in Link._fields}
    page = Page(url, "", False, **columns | {"target": targets, "role": list(links.values())})
    return Visit(url, 200, page=page, digest=hash(text), carried=carried_parameters(url, targets))
