"""The links that writers placed: in the HTML of a post, and in the Markdown of a comment."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from dataset.sources.dump.site import tag_path

_LONGEST_TEXT = 1_000
# The site cleans a post down to a few tags. These read them as a parser does, and much faster.
_ANCHOR = re.compile(
    r"""<a\s((?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+)>((?:[^<]++|<(?!/?a[\s>]))*+)""", re.IGNORECASE
)
_USUAL_ATTRIBUTES = re.compile(r'href="([^"]*)"(?: rel="([^"]*)")?')
_ATTRIBUTE = re.compile(r"""(?<!\S)([^\s=]++)\s*+=\s*+(?:"([^"]*)"|'([^']*)'|(\S*))""")
_TAG = re.compile(r"<[^<>]*>")
_ALT = re.compile(r'<img\s[^<>]*?\balt="([^"]*)"', re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,32};")

_URL = r"(?:https?|ftp)://(?:[^\s<>\"`()\[\]]++|\([^\s<>()]*+\)|\[[^\s<>\[\]]*+\])++"
_IN_COMMENT = re.compile(
    r"(?P<ticks>`{1,3}+).{1,600}?(?P=ticks)"  # code, in which nothing is a link
    rf"|\[(?P<text>(?:[^\[\]]|\[[^\[\]]*+\])++)\]\(\s*(?P<href>{_URL})(?:\s+\"[^\"]*\")?\s*\)"
    r"|\[tag:(?P<tag>[^\s\[\]]{1,50})\]"
    r"|\[(?P<shorthand>ask|answer|tour|help|mcve|mre)\](?!\()"
    rf"|(?P<bare>{_URL})",
    re.IGNORECASE,
)
_SHORTHANDS = {
    "ask": ("/help/how-to-ask", "How to Ask"),
    "answer": ("/help/how-to-answer", "How to Answer"),
    "tour": ("/tour", "tour"),
    "help": ("/help", "help center"),
    "mcve": ("/help/minimal-reproducible-example", "minimal reproducible example"),
    "mre": ("/help/minimal-reproducible-example", "minimal reproducible example"),
}
_NETWORK = re.compile(
    r"/|https?://(?:[\w-]+\.)*(?:(?:stackoverflow|stackexchange|serverfault|superuser|askubuntu"
    r"|stackapps)\.com|mathoverflow\.net)(?![\w.-])"
)


class Written(NamedTuple):
    """A link as its writer gave it."""

    href: str
    text: str
    rel: str


def links_in_post(body: str) -> Iterator[Written]:
    """Every ``<a href>`` of a question or an answer."""
    for attributes, content in _ANCHOR.findall(body):
        if usual := _USUAL_ATTRIBUTES.fullmatch(attributes):
            href, rel = usual.groups("")
        else:
            found = reversed(_ATTRIBUTE.findall(attributes))  # the first of a name counts
            values = {name.lower(): "".join(value) for name, *value in found}
            if "href" not in values:
                continue
            href, rel = values["href"], " ".join(values.get("rel", "").split())
        text = content
        if "<" in content:
            text = _TAG.sub("", content).strip() or " ".join(_ALT.findall(content))
        yield Written(
            _unescape(href), " ".join(_unescape(text).split())[:_LONGEST_TEXT], rel.lower()
        )


def _unescape(text: str) -> str:
    """An address may hold ``&copy=1``, so only an entity with its semicolon is one."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def links_in_comment(text: str) -> Iterator[Written]:
    """The links that the site makes of a comment. It marks those off its network ``nofollow``."""
    for found in _IN_COMMENT.finditer(text):
        if found["href"]:
            href, words = found["href"], " ".join(found["text"].split())
        elif found["bare"]:
            href = found["bare"].rstrip(".,;:!?'*")
            words = href.partition("://")[2]
        elif found["tag"]:
            href, words = tag_path(found["tag"]), found["tag"]
        elif found["shorthand"] and found["shorthand"].lower() in _SHORTHANDS:
            href, words = _SHORTHANDS[found["shorthand"].lower()]
        else:
            continue
        yield Written(
            href, words[:_LONGEST_TEXT], "" if _NETWORK.match(href) else "nofollow noreferrer"
        )
