"""XHTML served as XML, spelled so that the HTML parser builds the same tree."""

import re

from dataset.pages.nesting import VOID_ELEMENTS

XHTML_TYPE = "application/xhtml+xml"

_VOID = frozenset(VOID_ELEMENTS.encode().split())
_XML_ONLY = re.compile(
    rb"<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|<!\[CDATA\[(?P<text>.*?)(?:\]\]>|\Z)|"
    rb"""(?P<tag><(?P<name>[\w:.-]++)(?:[^<>"'/]++|"[^<"]*+"|'[^<']*+')*+)/>""",
    re.DOTALL,
)
_PREFIX = re.compile(rb"""xmlns:([\w.-]{1,40})\s*+=\s*+["']http://www\.w3\.org/1999/xhtml["']""")


def xhtml_as_html(markup: bytes) -> bytes:
    """Close empty elements, turn CDATA into text, and drop a prefix of XHTML's namespace."""
    if declared := _PREFIX.search(markup):
        prefix = declared[1] + b":"
        markup = markup.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</")
    return _XML_ONLY.sub(_in_html, markup)


def _in_html(match: re.Match[bytes]) -> bytes:
    if match["tag"]:
        return match[0] if match["name"] in _VOID else b"%b></%b>" % (match["tag"], match["name"])
    return (match["text"] or b"").replace(b"&", b"&amp;").replace(b"<", b"&lt;")
