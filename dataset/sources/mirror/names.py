"""How mirroring tools name files after URLs, and the way back."""

import re
from collections.abc import Collection
from urllib.parse import quote, unquote

from dataset.urls import page_url

INDEX = "index.html"

_HOST_FOLDER = re.compile(
    r"(?P<host>(?P<local>localhost|\d+(?:\.\d+){3})|(?:[a-z0-9-]+\.)+[a-z][a-z0-9-]+)"
    r"(?:[:+_](?P<port>\d{1,5}))?"  # wget, wget on Windows, HTTrack
)
_WINDOWS_QUERY = re.compile(r"@(?=[^/@]*=[^/]*\Z)")
_ADDED_SUFFIX = re.compile(
    r"(\?.*?|\.(?:php\d?|aspx?|jspx?|cfm|cgi|pl|do|action))(?:\.\d+)?\.html\Z", re.IGNORECASE
)
_ESCAPED_BY_WGET = re.compile(r"%25(2F|3F|[01][0-9A-F])")
_ESCAPED_ON_WINDOWS = re.compile(r"%(3A|2A|22|3C|3E|7C|5C)")


def origin_named_by(folder: str) -> str | None:
    """The origin that a folder's name stands for. Its scheme is a first guess."""
    if not (found := _HOST_FOLDER.fullmatch(folder)):
        return None
    scheme = "http" if found["local"] or found["port"] else "https"
    return page_url(f"{scheme}://{found['host']}:{found['port'] or ''}/")


def literal_url(root: str, name: str) -> str:
    """The URL of the file at the path ``name`` in a folder that mirrors ``root``."""
    name = _ESCAPED_ON_WINDOWS.sub(lambda escape: unquote(escape[0]), _WINDOWS_QUERY.sub("?", name))
    quoted = quote(name, safe="/!$&'()*+,;=:@[]~?", errors="surrogateescape")
    url = root.removesuffix("/") + "/" + _ESCAPED_BY_WGET.sub(r"%\1", quoted)
    return page_url(url) or url


def likeliest_url(literal: str) -> str:
    """Undo what wget must have added: ``index.html``, and ``.html`` after a query or a script."""
    path, mark, query = _ADDED_SUFFIX.sub(r"\1", literal).partition("?")
    return (path.removesuffix(INDEX) if path.endswith(f"/{INDEX}") else path) + mark + query


def key_of(url: str) -> str:
    """One name for all the URLs that wget would save under one name."""
    path, mark, query = url.partition("://")[2].partition("?")
    return unquote(path + INDEX * path.endswith("/") + mark + query, errors="surrogateescape")


def other_keys(key: str, folders: Collection[str]) -> list[str]:
    """The keys of other URLs that wget may have saved under the name with this key.

    It adds ``.html`` with -E, and ``.1`` where a folder has the name.
    """
    bare = key.removesuffix(".html")
    keys = [bare, bare.removesuffix(".1")] if bare.removesuffix(".1") in folders else [bare]
    return [other for other in dict.fromkeys(keys) if other != key]
