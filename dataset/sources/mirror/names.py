"""How mirroring tools name files after URLs, and the way back."""

import re
from urllib.parse import quote, unquote

from dataset.urls import page_url

INDEX = "index.html"

_HOST_FOLDER = re.compile(
    r"(?P<host>(?P<local>localhost|\d+(?:\.\d+){3})|(?:[a-z0-9-]+\.)+[a-z][a-z0-9-]+)"
    r"(?:[:+_](?P<port>\d{1,5}))?"  # wget, wget on Windows, HTTrack
)
_WINDOWS_QUERY = re.compile(r"@(?=[^/@]*=[^/]*\Z)")
_ESCAPED_ON_WINDOWS = re.compile(r"%(3A|2A|22|3C|3E|7C|5C)")
_ESCAPED_BY_WGET = re.compile(r"%25(2F|3F|[01][0-9A-F])")
_ADDED_SUFFIX = re.compile(
    r"(\?.*|\.(?:php\d?|aspx?|jspx?|cfm|cgi|pl|do|action))\.html\Z", re.IGNORECASE
)


def origin_named_by(folder: str) -> str | None:
    """The origin that a folder's name stands for. Its scheme is a first guess."""
    if not (found := _HOST_FOLDER.fullmatch(folder)):
        return None
    scheme = "http" if found["local"] or found["port"] else "https"
    return page_url(f"{scheme}://{found['host']}:{found['port'] or ''}/")


def literal_url(root: str, name: str) -> str:
    """The URL that the path ``name`` spells, in a folder that mirrors ``root``."""
    name = _ESCAPED_ON_WINDOWS.sub(lambda escape: unquote(escape[0]), _WINDOWS_QUERY.sub("?", name))
    quoted = quote(name, safe="/!$&'()*+,;=:@[]~?", errors="surrogateescape")
    url = root.removesuffix("/") + "/" + _ESCAPED_BY_WGET.sub(r"%\1", quoted)
    return page_url(url) or url


def has_added_suffix(literal: str) -> bool:
    """Whether ``.html`` follows a query or a script's name, where only ``wget -E`` puts it."""
    return bool(_ADDED_SUFFIX.search(literal))


def likeliest_url(literal: str) -> str:
    """Undo what wget must have added: ``index.html``, and ``.html`` after a query or a script."""
    path, mark, query = _ADDED_SUFFIX.sub(r"\1", literal).partition("?")
    return (path.removesuffix(INDEX) if path.endswith(f"/{INDEX}") else path) + mark + query


def folder_named_like(name: str) -> str:
    """For the file ``a``, ``a.html`` or ``a.1``, the folder ``a/``. It may be a path or a URL."""
    return name.removesuffix(".html").removesuffix(".1") + "/"


def key_of(url: str) -> str:
    """One name for all the URLs that wget would save under one name."""
    path, mark, query = url.partition("://")[2].partition("?")
    return unquote(path + INDEX * path.endswith("/") + mark + query, errors="surrogateescape")


def is_relative(href: str) -> bool:
    """Whether a link could be a path to a file. wget leaves the colon in a name as it is."""
    return href[:1] not in ("", "/", "#", "?") and "://" not in href.partition("?")[0]
