"""Which pages need a browser, judged by their HTML and by what rendering has shown so far."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import islice

from selectolax.lexbor import LexborNode

from dataset.common.errors import PageRefused
from dataset.pages.capture import Capture
from dataset.pages.document import Document, parse
from dataset.pages.pointers import refresh_of
from dataset.urls import page_key, site_of

_TRIALS = 3  # renderings that may add no link before pages with the same scripts count as plain
_EXAMINED_PAGES = 20  # after so many plain pages, only one with next to no links is examined
_LINKS_OF_A_FRAME = 40  # a shell may come with a header and a footer
_LINKS_OF_A_BARE_SHELL = 3
_LINKS_OF_A_CHALLENGE = 10
_LITTLE_TEXT = 200  # characters

_PLAIN_LINK = re.compile(rb"<[aA]\s(?![^<>#]{0,200}#[/!])")
_has_script = re.compile(rb"<(?:script|SCRIPT)").search
_SCRIPTS = 'script:not([type]), script[type=""], script[type=module], script[type*=javascript i]'
_MOUNT_POINTS = (
    "main, app-root, router-view, router-outlet, [ng-view], [ui-view], [data-app], #app, #root, "
    "#content, #main, #view, #__next, #__nuxt, #___gatsby, #svelte, [id$=-app], [id$=-root]"
)
_is_placeholder = re.compile(r"(?i)|.{0,40}(loading|please wait|\.\.\.|…).{0,40}").fullmatch

# Scripts that only a challenge page has. Ordinary pages carry these vendors' other scripts.
_CHALLENGE = re.compile(
    rb'_cf_chl_opt|id="anubis_challenge"|awswaf\.com/[^"\'<> ]{0,200}/challenge\.js|'
    rb'captcha-delivery\.com/|id="px-captcha"|/ddos-guard/js-challenge/|sucuri_cloudproxy_js|'
    rb"_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)|/sgcaptcha/|slowAES\.decrypt|"
    rb"(?i:checking (?:your browser|if the site connection)|"
    rb"verify(?:ing)? (?:that )?you are (?:a )?human)"
)


@dataclass
class _Host:
    plain_pages: int = 0
    scripted: bool = False
    """Whether rendering has added links to any of its pages."""
    fruitless: Counter[frozenset[str]] = field(default_factory=Counter)
    """How often it added none, by the scripts that the page loads."""


class Shells:
    """Tells shells from plain pages, at next to no cost on a site that has none."""

    def __init__(self) -> None:
        self._hosts: dict[str, _Host] = defaultdict(_Host)

    def is_shell(self, capture: Capture) -> bool:
        """Whether the page seems to leave its links to scripts."""
        host = self._host(capture.url)
        well_known = host.plain_pages >= _EXAMINED_PAGES and not host.scripted
        most_links = _LINKS_OF_A_BARE_SHELL if well_known else _LINKS_OF_A_FRAME
        has_many = any(islice(_PLAIN_LINK.finditer(capture.body), most_links, None))
        document = None if has_many or not _has_script(capture.body) else _parsed(capture)
        if document and _looks_like_a_shell(document, host.scripted or not host.plain_pages):
            return host.scripted or host.fruitless[_scripts(document)] < _TRIALS
        host.plain_pages += 1
        return False

    def is_scripted(self, url: str) -> bool:
        """Whether rendering has added links to a page of this host."""
        return self._host(url).scripted

    def learn(self, shell: Capture, rendered: Capture) -> None:
        """Note whether rendering was worth it."""
        host = self._host(shell.url)
        if host.scripted or not (before := _parsed(shell)) or not (after := _parsed(rendered)):
            return
        host.scripted = "#" in page_key(shell.url) or bool(_own_links(after) - _own_links(before))
        host.fruitless[_scripts(before)] += 1

    def _host(self, url: str) -> _Host:
        return self._hosts[url.split("/", 3)[2]]


def is_challenge(capture: Capture) -> bool:
    """Whether a page is a test for bots, which a browser might pass. It has no menu."""
    has_many = any(islice(_PLAIN_LINK.finditer(capture.body), _LINKS_OF_A_CHALLENGE, None))
    return not has_many and bool(_CHALLENGE.search(capture.body))


def _parsed(capture: Capture) -> Document | None:
    try:
        url = capture.url.partition("#")[0]
        return parse(capture.body, url, capture.content_type, rendered=capture.rendered)
    except PageRefused:
        return None


def _looks_like_a_shell(document: Document, needs_links: bool) -> bool:
    """With ``needs_links``, as on a site's first page, it is enough that the page has none."""
    tree = document.tree
    if not tree.body or not tree.css_matches(_SCRIPTS):
        return False
    if (refresh := refresh_of(document, "")) and not refresh.without_scripts:
        return False
    if document.router:
        return True
    has_links = bool(_own_links(document))
    if needs_links and not has_links:
        return True
    copy = tree.body.clone()
    copy.strip_tags(["script", "style", "noscript"], recursive=False)
    has_room = any(map(_is_empty, copy.css(_MOUNT_POINTS)[:_LINKS_OF_A_FRAME]))
    copy.strip_tags(["header", "nav", "footer", "a"], recursive=False)
    text = " ".join(copy.text().split())
    return len(text) < _LITTLE_TEXT and (
        has_room or (not has_links and bool(_is_placeholder(text)))
    )


def _is_empty(element: LexborNode) -> bool:
    text = " ".join(element.text().split())
    return bool(_is_placeholder(text)) and not element.css_first("a, img, form, video, iframe")


def _own_links(document: Document) -> set[str]:
    """The other pages of its site that a page links to."""
    site, hrefs = site_of(document.url), (node.attrs.get("href") for node in document.anchors)
    targets = {page_key(document.resolve(href) or "") for href in hrefs if href}
    return {target for target in targets if site_of(target) == site} - {page_key(document.url)}


def _scripts(document: Document) -> frozenset[str]:
    return frozenset(node.attrs.get("src") or "" for node in document.tree.tags("script"))
