"""Cues in the link element itself: its attributes, and the picture or icon that it holds."""

from collections.abc import Mapping

from selectolax.lexbor import LexborNode

from dataset.labelling import slots
from dataset.labelling.cues.parts import LONGEST_NAMES, cues_of_parts, parts_named
from dataset.labelling.cues.registry import Cues, Memo, cue, union

_own, _icon = cues_of_parts("class"), cues_of_parts("icon")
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
_METHOD = cue("attribute:method")
_REQUESTS = [
    *(f"data-{turbo}{name}" for turbo in ("", "turbo-") for name in ("method", "confirm")),
    *(f"{data}hx-{verb}" for data in ("", "data-") for verb in ("post", "put", "patch", "delete")),
    "data-remote",
    "formmethod",
]
_ATTRIBUTES = {
    **dict.fromkeys([*_WIDGET, "aria-controls", "aria-haspopup"], cue("attribute:widget")),
    **dict.fromkeys(_REQUESTS, _METHOD),
    **dict.fromkeys(["hreflang", "accesskey", "tabindex", "itemprop"], cue("attribute:template")),
    **{name: cue(f"attribute:{name}") for name in ("download", "onclick", "target", "title", "id")},
    "aria-label": cue("attribute:aria-label"),
}
_RELS = {
    **dict.fromkeys(["tag", "category", "author", "bookmark", "home", "me"], cue("rel:template")),
    **dict.fromkeys(["next", "prev", "previous", "first", "last"], cue("rel:paging")),
    **{name: cue(f"rel:{name}") for name in ("nofollow", "ugc", "external", "noopener")},
}
_ROLE_BUTTON = cue("attribute:role-button")


@Memo
def _presence_cues(names: tuple[str, ...]) -> Cues:
    return union(_ATTRIBUTES.get(name, _DATA if name.startswith("data-") else 0) for name in names)


@Memo
def classes(names: str) -> tuple[str, Cues]:
    """The end of the slot of a link with this class attribute, and the attribute's cues."""
    return f" {slots.step('a', names, '')}", _CLASSED | _own[parts_named(names)]


@Memo
def _icon_cues(names: str) -> Cues:
    return _icon[parts_named(names)]


@Memo
def relations(rel: str) -> tuple[str, Cues]:
    """A ``rel`` attribute in standard form, and its cues."""
    words = rel.lower().replace(",", " ").split()
    return " ".join(words), union(_RELS.get(word, 0) for word in words)


def attribute_cues(attributes: Mapping[str, str | None]) -> Cues:
    """Cues in which attributes a link has, and in its id, role and script."""
    cues = _presence_cues[tuple(attributes)]
    if name := attributes.get("id"):
        cues |= _own[parts_named(name[:LONGEST_NAMES])]
    if attributes.get("role") == "button":
        cues |= _ROLE_BUTTON
    if (script := attributes.get("onclick")) and ("confirm(" in script or "submit(" in script):
        cues |= _METHOD
    return cues


def content_cues(child: LexborNode) -> Cues:
    """Cues of the first element inside a link."""
    cues = _HOLDS.get(child.tag or "", 0)
    if cues != _PICTURE and (names := child.attributes.get("class")):
        return cues | _icon_cues[names[:LONGEST_NAMES]]
    return cues
