"""Seeds as users type and list them."""

from dataclasses import dataclass
from urllib.parse import unquote

from ada_url import URL
from w3lib.http import basic_auth_header

from crawler.options import DEFAULT_SEED, Options
from dataset.common.errors import InputError
from dataset.urls import origin_of, page_url


@dataclass(frozen=True)
class Seeds:
    """Where walks start, and what only their origins are sent."""

    urls: list[str]
    """Free of credentials."""
    headers: dict[str, dict[str, bytes]]
    """By origin: the ``header`` option, and ``Authorization`` where a seed had a user name."""


def written_seeds(options: Options) -> list[str]:
    """The seeds as the user gave them. An archive needs none."""
    written = list(options.seed)
    if options.seeds:
        from dataset.tables.seeds import read_seed_list  # spares other crawls DuckDB

        written += read_seed_list(options.seeds)
    return written or ([] if options.archive else [DEFAULT_SEED])


def read_seeds(options: Options) -> Seeds:
    """Check the seeds, and take their credentials out."""
    pairs = (header.split(":", 1) for header in options.header)
    for_all = {name: value.strip().encode() for name, value in pairs}
    urls, headers = [], dict[str, dict[str, bytes]]()
    for written in written_seeds(options):
        if not (url := page_url(written)):
            shown = written.rpartition("@")[2]
            raise InputError(
                f"The seed {shown!r} is not a URL. It must start with http:// or https://."
            )
        urls.append(url)
        own, parsed = headers.setdefault(origin_of(url), dict(for_all)), URL(written)
        if parsed.username or parsed.password:
            user, password = unquote(parsed.username), unquote(parsed.password)
            own["Authorization"] = basic_auth_header(user, password, "utf-8")
    return Seeds(list(dict.fromkeys(urls)), {key: own for key, own in headers.items() if own})
