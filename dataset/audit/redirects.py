"""Where chains of redirects end."""

from collections.abc import Mapping
from typing import NamedTuple

CHAIN_SHOWN = 12  # URLs


class Chain(NamedTuple):
    """What follows a request for a URL that redirects."""

    url: str
    hops: int
    """For a loop, the redirects that are followed until a URL comes again."""
    destination: str | None
    """None for a loop."""


def follow(redirects: Mapping[str, str]) -> list[Chain]:
    """The chain from each URL that redirects. Each hop is followed once, however long a chain."""
    chains: dict[str, Chain] = {}
    for start in redirects:
        path: dict[str, int] = {}
        url = start
        while url in redirects and url not in chains and url not in path:
            path[url] = len(path)
            url = redirects[url]
        if url in path:
            loop = list(path)[path[url] :]
            chains.update((member, Chain(member, len(loop), None)) for member in loop)
        for earlier in reversed(path):
            if earlier not in chains:
                rest = chains.get(redirects[earlier]) or Chain("", 0, redirects[earlier])
                chains[earlier] = Chain(earlier, rest.hops + 1, rest.destination)
    return list(chains.values())


def written_out(chain: Chain, redirects: Mapping[str, str]) -> list[str]:
    """The chain's URLs in order, up to ``CHAIN_SHOWN``."""
    urls = [chain.url]
    while len(urls) < min(chain.hops + 1, CHAIN_SHOWN):
        urls.append(redirects[urls[-1]])
    return urls
