"""What a link says to a reader, or to a screen reader."""

from collections.abc import Mapping
from itertools import islice

from selectolax.lexbor import LexborNode

# Elements that a browser sets on lines of their own, by the HTML standard's style sheet.
_SEPARATING = frozenset(
    "address article aside blockquote br caption center dd details dialog dir div dl dt "  # noqa: SIM905
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing "
    "main menu nav ol optgroup option p pre search section summary table td text th tr ul".split()
)
# A link inside a link keeps its text to itself, so that no text is read twice.
_UNREAD = frozenset(
    "a datalist desc iframe metadata noembed noframes rp script style template textarea "  # noqa: SIM905
    "title".split()
)
_NAME_NODES = 40


def visible_text(first_child: LexborNode | None) -> str:
    """The text of a link's children, with a space wherever a browser breaks the line."""
    pieces = []
    resume: list[tuple[LexborNode | None, str]] = [(first_child, "")]
    while resume:
        node, gap = resume.pop()
        pieces.append(gap)
        while node is not None:
            if (words := node.text_content) is not None:
                pieces.append(words)
                node = node.next
            elif (tag := node.tag) in _UNREAD:
                node = node.next
            else:
                gap = " " if tag in _SEPARATING else ""
                pieces.append(gap)
                resume.append((node.next, gap))
                node = node.first_child
    return "".join(pieces)


def accessible_name(anchor: LexborNode, attributes: Mapping[str, str | None]) -> str:
    """What a screen reader says for a link that has no text."""
    if name := attributes.get("aria-label") or attributes.get("alt"):
        return name
    for node in islice(anchor.traverse(), 1, _NAME_NODES):
        if (tag := node.tag) == "a":
            break
        inner = node.attributes
        if (
            name := node.text(False)
            if tag == "title"
            else inner.get("alt") or inner.get("aria-label")
        ):
            return name
    return attributes.get("title") or ""
