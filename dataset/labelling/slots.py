"""Slots: the places of a site's template, named like CSS selectors.

In ``example.org main article.post div.entry-content p a.more-link``, the site is followed by the
link's **area** (its closest named containers), its **block** and the link's own step. Whatever
differs between pages of one template is left out: numbers, states and unnamed wrappers.
"""

import re
from typing import NamedTuple

from dataset.labelling.cues.parts import parts_of_name
from dataset.labelling.cues.registry import Memo, vocabulary

_AREA_STEPS, _BLOCK_STEPS = 4, 3
_STATES = frozenset(vocabulary("markup")["ignored"]["states"])
_STEM = re.compile(r"[A-Za-z_-]{0,39}[A-Za-z]")
_ZONE_TAGS = frozenset(["nav", "header", "footer", "aside", "main"])
_ZONE_PARTS = frozenset(["menu", "header", "footer", "sidebar"])
_ALWAYS_CONTAINERS = _ZONE_TAGS | {"article", "section", "form"}
# What writers' text is made of, with or without a class.
_TEXT_TAGS = frozenset(
    "p ul ol dl dt table thead tbody tfoot tr th h1 h2 h3 h4 h5 h6 blockquote pre figure "  # noqa: SIM905
    "figcaption span font b strong i em u mark q ins del s code tt kbd sup sub small cite".split()
)
_WITHOUT_ID = frozenset(["span", "p", "li"])  # their ids name one footnote or item


class Slot(NamedTuple):
    """A slot's name, taken apart."""

    site: str
    area: tuple[str, ...]
    block: tuple[str, ...]
    link: str

    @classmethod
    def parse(cls, name: str) -> "Slot":
        """Read what ``enter_container``, ``enter_block`` and ``step`` put together."""
        site, *steps, link = name.split(" ")
        area = tuple(filter(is_container, steps))
        return cls(site, area, tuple(steps[len(area) :]), link)


def step(tag: str, classes: str, identifier: str) -> str:
    """An element's tag, with the one class or id that says most about it."""
    names = [f".{stem}" for name in classes.split() if (stem := _stem[name])]
    if identifier and tag not in _WITHOUT_ID and (stem := _stem[identifier]):
        names.append(f"#{stem}")
    for name in names:
        if parts_of_name[name[1:]]:
            return tag + name
    return tag + names[0] if names else tag


@Memo
def _stem(name: str) -> str:
    """A name up to its first digit, or nothing if it tells a state such as ``is-active``."""
    stem = _STEM.match(name)
    if not stem or not _STATES.isdisjoint(stem[0].lower().replace("_", "-").split("-")):
        return ""
    return stem[0]


def is_named(step: str) -> bool:
    """Whether a step has a class or an id."""
    return "." in step or "#" in step


def is_container(step: str) -> bool:
    """Whether a step belongs to a slot's area."""
    tag = step.partition(".")[0].partition("#")[0]
    return tag in _ALWAYS_CONTAINERS or (tag != step and tag not in _TEXT_TAGS)


@Memo
def enter_container(move: tuple[str, str]) -> str:
    """The area inside a container, given the area round it and its step."""
    area, container = move
    site, *steps = area.split(" ")
    if steps[-1:] == [container]:  # a subsection is in the slot of its section
        return area
    steps.append(container)
    far, near = steps[:-_AREA_STEPS], steps[-_AREA_STEPS:]
    return " ".join([site, *[step for step in far if _is_zone[step]][-1:], *near])


@Memo
def enter_block(move: tuple[str, str]) -> str:
    """The block inside an element, given the block round it. Each step has a space in front."""
    block, element = move
    steps = block.split()
    if steps and not is_named(steps[-1]) and not element.startswith("span"):
        steps.pop()
    return "".join(f" {step}" for step in [*steps, element][-_BLOCK_STEPS:])


@Memo
def _is_zone(step: str) -> bool:
    """Whether a far container still matters: one grid may lay out the footer and the text."""
    tag, _, name = step.replace("#", ".").partition(".")
    return tag in _ZONE_TAGS or not _ZONE_PARTS.isdisjoint(parts_of_name[name])
