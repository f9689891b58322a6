"""Make one correction, and say what it did and how to undo it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from dataset.common.errors import InputError
from dataset.queries.links import get_links, links_on
from dataset.queries.slots import get_slots
from dataset.report.templates import counted
from dataset.review.state import Review
from dataset.roles import ROLES

_TEXT_LENGTH = 40


@dataclass(frozen=True)
class Change:
    """Gives a role to a link, named by its id, or to a slot. No role removes the correction."""

    role: str | None
    link: int | None = None
    slot: str | None = None
    is_undo: bool = False
    undoes: str | None = None
    """An undo applies only while the correction is still this one, so it erases no later one."""

    def __post_init__(self) -> None:
        if self.role not in (*ROLES, None):
            raise InputError(f"A role is one of {', '.join(ROLES)}.")
        if (type(self.link), type(self.slot)) not in ((int, type(None)), (type(None), str)):
            raise InputError("A correction names either a link or a slot.")


class Outcome(NamedTuple):
    """What to tell the user, and the change that takes this one back, if it changed anything."""

    message: str
    undo: Change | None = None


def apply(review: Review, change: Change) -> Outcome:
    """Write a change to its file. Only then does the index learn of it."""
    with review.files.locked():
        review.sync()
        outcome = (_to_link if change.slot is None else _to_slot)(review, change)
        review.sync()
    return outcome


def _to_link(review: Review, change: Change) -> Outcome:
    found = get_links(review.index, [change.link or 0])
    if not found:
        raise InputError("The crawl has no such link.")
    [link] = found
    previous = link.role if link.corrected_link else None
    if refusal := _refusal(change, previous):
        return refusal
    review.files.set_link(links_on(review.index, link.source), link, change.role)
    name = f"“{(link.text or link.target)[:_TEXT_LENGTH]}”"
    message = f"{name} is now {change.role}." if change.role else f"{name} has no correction now."
    return _done(change, previous, message)


def _to_slot(review: Review, change: Change) -> Outcome:
    name = change.slot or ""
    previous, found = review.corrections.slots.get(name), get_slots(review.index, [name])
    if change.role and not (found or change.is_undo):
        raise InputError("The crawl has no such slot.")
    if refusal := _refusal(change, previous):
        return refusal
    review.files.set_slot(name, change.role)
    if not change.role:
        return _done(change, previous, "The slot has no correction now.")
    changed = sum(slot.changes[change.role] for slot in found)
    return _done(
        change, previous, f"The slot is now {change.role}: {counted(changed, 'link')} changed."
    )


def _refusal(change: Change, previous: str | None) -> Outcome | None:
    if change.is_undo and previous != change.undoes:
        return Outcome("Not undone: it has been changed elsewhere since.")
    if change.role == previous:
        return Outcome(
            f"It is {previous} already." if previous else "It has no correction of its own."
        )
    return None


def _done(change: Change, previous: str | None, message: str) -> Outcome:
    undo = replace(change, role=previous, is_undo=True, undoes=change.role)
    return Outcome(f"{'Undone' if change.is_undo else 'Saved'}. {message}", undo)
