"""Seeds as users type and list them."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from ada_url import URL
from w3lib.encoding import html_to_unicode
from w3lib.http import basic_auth_header

from crawler.options import DEFAULT_SEED, Options
from dataset.common.errors import InputError
from dataset.urls import origin_of, page_url

_QUOTED_OR_BARE = re.compile(r'(?i)"(https?://[^"]+)"|(?:^|[\s,;|])(https?://\S+)')
_LIKE_A_HOST = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?(/\S*)?|\w+:/+\S*")


@dataclass(frozen=True)
class Seeds:
    urls: list[str]
    """Free of credentials."""
    authorization: dict[str, bytes]
    """The ``Authorization`` header for each origin whose seed had a user name."""


def written_seeds(options: Options) -> list[str]:
    written = options.seed.split() + (_listed(options.seeds) if options.seeds else [])
    return written or ([] if options.archive else [DEFAULT_SEED])


def read_seeds(options: Options) -> Seeds:
    urls, authorization = [], {}
    for written in written_seeds(options):
        if not (url := page_url(written)):
            raise _not_a_url(written)
        urls.append(url)
        parsed = URL(written)
        if parsed.username or parsed.password:
            user, password = unquote(parsed.username), unquote(parsed.password)
            authorization[origin_of(url)] = basic_auth_header(user, password, "utf-8")
    return Seeds(list(dict.fromkeys(urls)), authorization)


def _listed(path: str) -> list[str]:
    """The first URL on each line. Headers, titles, comments and other columns are passed over."""
    lines = html_to_unicode("text/plain; charset=utf-8", Path(path).read_bytes())[1].splitlines()
    # A comma or semicolon may be part of a URL, unless every line has one.
    filled = [line for line in lines if "://" in line]
    marks = [
        mark
        for mark in ",;|"
        if all(mark in line for line in filled) and mark in "".join(lines[:1])
    ]
    tabular = len(filled) > 1 or filled != lines[:1]
    seeds = []
    for line in map(str.strip, lines):
        if line.startswith("#"):
            continue
        if found := _QUOTED_OR_BARE.search(line):
            seeds.append(
                found[1] or (found[2].split(marks[0])[0] if marks and tabular else found[2])
            )
        elif _LIKE_A_HOST.fullmatch(line):
            raise _not_a_url(line)
    if not seeds:
        raise InputError(f"{path} lists no http or https URL.")
    return seeds


def _not_a_url(written: str) -> InputError:
    shown = written.rpartition("@")[2]
    return InputError(f"The seed {shown!r} is not a URL. It must start with http:// or https://.")
