"""The Jinja environment that the report and the review app share."""

from functools import cache, partial
from importlib.resources import files
from urllib.parse import unquote

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from dataset.audit.findings import FINDINGS
from dataset.labelling.descriptions import describe
from dataset.roles import ACTION, NAVIGATION, ROLES, SUGGESTION

ROLE_MEANINGS = {
    NAVIGATION: "made by the site's template to move the reader around: menus, tags, paging",
    SUGGESTION: "placed by a writer, in their text, to point at related information",
    ACTION: "does something, or opens a form to: edit, share, log in, buy",
}
_URL_LENGTH = 300


@cache
def environment(origin: str | None, *packages: str) -> Environment:
    """Loads the templates of ``packages`` and the shared ones. URLs in ``origin`` show as paths."""
    loaders = [PackageLoader(package, "assets") for package in (*packages, __package__)]
    jinja = Environment(
        loader=ChoiceLoader(loaders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.globals |= {
        "roles": ROLES,
        "role_meanings": ROLE_MEANINGS,
        "findings": FINDINGS,
        "describe": describe,
        "partial": partial,
    }
    jinja.filters |= {
        "number": "{:,}".format,
        "counted": counted,
        "share": share,
        "readable": lambda url: readable(url, origin),
    }
    return jinja


def stylesheet() -> str:
    """The styles of the views and of the crawled pages in them."""
    assets = files(__package__) / "assets"
    return "".join((assets / name).read_text("utf-8") for name in ("views.css", "crawled.css"))


def counted(count: int, noun: str) -> str:
    """Such as "1 link" and "1,200 links"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def share(count: int, total: int) -> str:
    """A percentage that shows neither a few as none nor most as all."""
    if count in (0, total):
        return "100%" if count else "0%"
    percent = 100 * count / total
    return "<0.1%" if percent < 0.1 else ">99.9%" if percent > 99.9 else f"{percent:.1f}%"


def readable(url: str, origin: str | None) -> str:
    """A URL as an address bar shows it, and without the origin if that is the crawl's own."""
    if origin and url.startswith(f"{origin}/"):
        url = url.removeprefix(origin)
    decoded = unquote(url)
    if decoded.isprintable() and "\N{REPLACEMENT CHARACTER}" not in decoded:
        url = decoded
    return url if len(url) <= _URL_LENGTH else f"{url[:_URL_LENGTH]}…"
