"""Cues in the link element itself: its attributes, and the picture or icon that it holds."""

from collections.abc import Mapping

from selectolax.lexbor import LexborNode

from dataset.labelling import slots
from dataset.labelling.cues.parts import LONGEST_NAMES, cues_of_parts, parts_named
from dataset.labelling.cues.registry import Cues, Memo, cue, union
from dataset.labelling.cues.text import label_cues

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
_READ_EACH_TIME = cue(
    "attribute:aria-label", "attribute:title", "attribute:id", "attribute:onclick"
)
_LONGEST_LABEL = 50

_label_cues = Memo(label_cues)


def read_attributes(attributes: Mapping[str, str | None], words: str) -> tuple[str, str, Cues]:
    """A link's ``rel`` in standard form, the end of its slot, and the cues of its attributes."""
    get = attributes.get
    rel, step, cues = _of_common[tuple(attributes), get("class"), get("rel"), get("role")]
    if cues & _READ_EACH_TIME:
        label = get("aria-label") or get("title")
        if label and label != words:
            cues |= _label_cues[label[:_LONGEST_LABEL]]
        if name := get("id"):
            cues |= _own[parts_named([name[:LONGEST_NAMES]])]
        if (script := get("onclick")) and ("confirm(" in script or "submit(" in script):
            cues |= _METHOD
    return rel, step, cues


@Memo
def _of_common(
    attributes: tuple[tuple[str, ...], str | None, str | None, str | None],
) -> tuple[str, str, Cues]:
    """The same of the attributes' names, the class, the rel and the role, which links share."""
    names, written, relations, role = attributes
    rel, step, cues = "", " a", _presence_cues[names]
    if written:
        classes = written[:LONGEST_NAMES].split()
        step = f" {slots.step('a', classes, '')}"
        cues |= _CLASSED | _own[parts_named(classes)]
    if relations:
        rel, related = _relations[relations[:LONGEST_NAMES]]
        cues |= related
    return rel, step, cues | _ROLE_BUTTON if role == "button" else cues


@Memo
def _presence_cues(names: tuple[str, ...]) -> Cues:
    return union(_ATTRIBUTES.get(name, _DATA if name.startswith("data-") else 0) for name in names)


@Memo
def _relations(rel: str) -> tuple[str, Cues]:
    words = rel.lower().replace(",", " ").split()
    return " ".join(words), union(_RELS.get(word, 0) for word in words)


@Memo
def _icon_cues(names: str) -> Cues:
    return _icon[parts_named(names.split())]


def content_cues(child: LexborNode) -> Cues:
    """Cues of the first element inside a link."""
    cues = _HOLDS.get(child.tag or "", 0)
    if cues != _PICTURE and (names := child.attributes.get("class")):
        return cues | _icon_cues[names[:LONGEST_NAMES]]
    return cues
