"""Slots: the places of a site's template, named like CSS selectors.

In ``example.org main article.post div.entry-content p a.more-link``, the site is followed by the
link's **area** (its closest named containers), its **block** and the link's own step. Whatever
differs between pages of one template is left out: numbers, states and unnamed wrappers.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from dataset.labelling.cues.parts import is_standard_name, parts_of_name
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

    @staticmethod
    @lru_cache(maxsize=1 << 12)
    def parse(name: str) -> "Slot":
        """Read what ``enter_container``, ``enter_block`` and ``step`` put together."""
        site, *steps, link = name.split(" ")
        area = tuple(step for step in steps if is_container(_tag_and_name(step)[0], is_named(step)))
        return Slot(site, area, tuple(steps[len(area) :]), link)


def step(tag: str, classes: list[str], identifier: str) -> str:
    """An element's tag, with the one class or id that says most about it."""
    first = ""
    for name in classes:
        if not first or parts_of_name[name]:
            stem, is_known = _stem[name]
            if is_known:
                return f"{tag}.{stem}"
            first = first or stem
    stem = _stem[identifier][0] if identifier and tag not in _WITHOUT_ID else ""
    if stem and (not first or is_standard_name(stem)):  # other ids are often made from titles
        return f"{tag}#{stem}"
    return f"{tag}.{first}" if first else tag


@Memo
def _stem(name: str) -> tuple[str, bool]:
    """A name up to its first digit, and whether it names a part. A state has no stem."""
    stem = _STEM.match(name)
    if not stem or not _STATES.isdisjoint(stem[0].lower().replace("_", "-").split("-")):
        return "", False
    return stem[0], name[0] != "_" and bool(parts_of_name[name])  # "_" starts generated names


def is_named(step: str) -> bool:
    """Whether a step has a class or an id."""
    return "." in step or "#" in step


def is_container(tag: str, named: bool) -> bool:
    """Whether an element's step belongs to a slot's area."""
    return tag in _ALWAYS_CONTAINERS or (named and tag not in _TEXT_TAGS)


@Memo
def enter_container(move: tuple[str, str]) -> str:
    """The area inside a container, given the area round it and its step."""
    area, container = move
    steps = area.split(" ")
    if steps[-1] == container:  # a subsection is in the slot of its section
        return area
    if len(steps) <= _AREA_STEPS:
        return f"{area} {container}"
    site, near = steps[0], steps[1 - _AREA_STEPS :]
    for far in reversed(steps[1 : 1 - _AREA_STEPS]):
        if _is_zone[far]:
            return " ".join([site, far, *near, container])
    return " ".join([site, *near, container])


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
    tag, name = _tag_and_name(step)
    return tag in _ZONE_TAGS or not _ZONE_PARTS.isdisjoint(parts_of_name[name])


def _tag_and_name(step: str) -> tuple[str, str]:
    tag, _, name = step.replace("#", ".").partition(".")
    return tag, name
