"""Which parts of a page an element's class, id or role names: a menu, a footer, a post's text."""

import re
from string import digits

from dataset.labelling.cues.registry import Cues, Memo, cue, vocabulary

Parts = frozenset[str]

LONGEST_NAMES = 300
"""Characters read of a class attribute."""
TEMPLATE_PARTS = frozenset(
    ["menu", "header", "footer", "meta", "tags", "share", "teaser", "title", "tools"]
)

_WORDS = vocabulary("markup")
_NONE: Parts = frozenset()
_PART_OF_WORD = {word: part for part, words in _WORDS["parts"].items() for word in words}
_PARTS_OF_NAME = {word: frozenset([part]) for word, part in _PART_OF_WORD.items()} | {
    name: frozenset(part for part, others in _WORDS["alone"].items() if name in others)
    for names in _WORDS["alone"].values()
    for name in names
}
_PARTS_OF_NAME |= dict.fromkeys(_WORDS["ignored"]["names"], _NONE)
_WHOSE, _WHAT = (frozenset(_WORDS["writing"][side]) for side in ("whose", "what"))
_KNOWN = frozenset(_PART_OF_WORD) | _WHAT
_IGNORED = frozenset(_WORDS["ignored"]["first-words"])
_MOST_WORDS = 5  # a longer name that is not in parts, as in a__b--c, is made from a title
_NAME_WORD = re.compile("[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")
# WordPress lists a post's tags, categories and author among its classes.
_WHOLE_POST = frozenset(["type-post", "type-page"])


def cues_of_parts(prefix: str) -> Memo[Parts, Cues]:
    """Turns parts into their cues of one kind, such as ``nearest:menu``."""
    return Memo(lambda parts: cue(*(f"{prefix}:{part}" for part in parts)))


def any_part(prefix: str) -> Cues:
    """The cues of one kind for every part."""
    return cue(*(f"{prefix}:{part}" for part in _WORDS["parts"]))


def is_standard_name(name: str) -> bool:
    """Whether a name is, as a whole, one that many sites give to a part of their pages."""
    return name.lower().replace("-", "").replace("_", "") in _PARTS_OF_NAME


def parts_named(names: list[str]) -> Parts:
    """The parts that an element's classes, its id or the like suggest."""
    known = list(filter(None, map(parts_of_name.__getitem__, names)))
    if len(known) < 2:
        return known[0] if known else _NONE
    return _NONE.union(*known) if _WHOLE_POST.isdisjoint(names) else frozenset(["article"])


@Memo
def parts_of_name(name: str) -> Parts:
    """The parts that one class or id suggests."""
    name = name.rstrip(digits)
    if name.islower():
        words = name.replace("_", "-").split("-")
    else:
        words = " ".join(_NAME_WORD.findall(name)).lower().split()
    if (whole := "".join(words)) in _PARTS_OF_NAME:  # a member-signature is no forum signature
        return _PARTS_OF_NAME[whole]
    if _KNOWN.isdisjoint(words) or words[0] in _IGNORED:
        return _NONE
    if len(words) > _MOST_WORDS and "__" not in name and "--" not in name:
        return _NONE
    parts = frozenset([_PART_OF_WORD[word] for word in words if word in _PART_OF_WORD])
    if TEMPLATE_PARTS.isdisjoint(parts) and _names_writing(words):
        return frozenset(["writing"]) | parts & {"comment"}
    return parts - {"article"} or parts  # in post-footer, "post" only says whose footer it is


def _names_writing(words: list[str]) -> bool:
    """Whether a name says whose text this is and then that it is text, as entry-content does."""
    for at, word in enumerate(words):
        if word in _WHOSE:
            return not _WHAT.isdisjoint(words[at + 1 :])
    return False
