"""Cues in the link element itself: its attributes, and the picture or icon that it holds."""

from collections.abc import Mapping

from selectolax.lexbor import LexborNode

from dataset.labelling.cues.place import by_part, parts_named
from dataset.labelling.cues.registry import Cues, Memo, cue

_OWN = by_part("class")
_ICON = by_part("icon")
_CLASSED = cue("attribute:class")
_PICTURE = cue("holds:picture")
_HOLDS = {
    **dict.fromkeys(["img", "picture", "figure", "amp-img"], _PICTURE),
    **dict.fromkeys(["svg", "i"], cue("holds:icon")),
    **dict.fromkeys(["div", "p", "h1", "h2", "h3", "h4", "h5", "h6"], cue("holds:block")),
    **dict.fromkeys(["em", "strong", "b", "u", "cite"], cue("holds:emphasis")),
    **dict.fromkeys(["time", "abbr", "relative-time"], cue("holds:time")),
    "code": cue("holds:code"),
    "span": cue("holds:span"),
    "button": cue("holds:button"),
}
_DATA = cue("attribute:data")
_WIDGET = ["data-toggle", "data-bs-toggle", "data-dismiss", "data-bs-dismiss", "data-modal"]
_ATTRIBUTES = {
    **dict.fromkeys([*_WIDGET, "aria-controls", "aria-haspopup"], cue("attribute:widget")),
    **dict.fromkeys(["data-method", "data-confirm", "data-turbo-method"], cue("attribute:method")),
    **dict.fromkeys(["hreflang", "accesskey", "tabindex", "itemprop"], cue("attribute:template")),
    **{name: cue(f"attribute:{name}") for name in ("download", "onclick", "target", "title", "id")},
    "aria-label": cue("attribute:aria-label"),
}
_RELS = {
    **dict.fromkeys(["tag", "category", "author", "bookmark", "home", "me"], cue("rel:template")),
    **dict.fromkeys(["next", "prev", "previous", "first", "last"], cue("rel:paging")),
    "nofollow": cue("rel:nofollow"),
    "ugc": cue("rel:ugc"),
    "external": cue("rel:external"),
    "noopener": cue("rel:noopener"),
}
_ROLE_BUTTON = cue("attribute:role-button")


@Memo
def _presence_cues(names: tuple[str, ...]) -> Cues:
    cues = 0
    for name in names:
        cues |= _ATTRIBUTES.get(name, _DATA if name.startswith("data-") else 0)
    return cues


@Memo
def _class_cues(names: str) -> Cues:
    return _CLASSED | parts_named(names) * _OWN


@Memo
def _icon_cues(names: str) -> Cues:
    return parts_named(names) * _ICON


@Memo
def relations(rel: str) -> tuple[str, Cues]:
    """A ``rel`` attribute in standard form, and its cues."""
    words = rel.lower().replace(",", " ").split()
    return " ".join(words), sum({_RELS.get(word, 0) for word in words})


def attribute_cues(attributes: Mapping[str, str | None]) -> Cues:
    cues = _presence_cues[tuple(attributes)]
    if names := attributes.get("class"):
        cues |= _class_cues[names]
    if name := attributes.get("id"):
        cues |= parts_named(name) * _OWN
    if attributes.get("role") == "button":
        cues |= _ROLE_BUTTON
    return cues


def content_cues(child: LexborNode) -> Cues:
    """Cues of the first element inside a link."""
    cues = _HOLDS.get(child.tag or "", 0)
    if cues != _PICTURE and (names := child.attributes.get("class")):
        return cues | _icon_cues[names]
    return cues


def accessible_name(anchor: LexborNode, attributes: Mapping[str, str | None]) -> str:
    """What a screen reader says for a link that has no text."""
    name = attributes.get("aria-label") or attributes.get("alt")
    if not name:
        for node in anchor.traverse():
            inner = node.attributes
            if name := inner.get("alt") or inner.get("aria-label"):
                break
    return " ".join((name or attributes.get("title") or "").split())
