"""The views. Each takes its URL's arguments, and gives what the template of its name shows."""

import shlex
from collections.abc import Callable, Collection
from typing import Any

from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import NotFound

from dataset.audit.findings import FINDINGS, audited_page, list_finding
from dataset.common.errors import InputError
from dataset.queries import links as link_queries
from dataset.queries import pages as page_queries
from dataset.queries import slots as slot_queries
from dataset.queries.corrections import count_corrected
from dataset.queries.links import Filter, Link, count_roles, get_links, list_links
from dataset.review.state import Review
from dataset.roles import ROLES
from dataset.urls import page_url

Arguments = MultiDict[str, str]
Context = dict[str, Any]
View = Callable[[Review, Arguments], Context]

_FINDING_ROWS = 50
_RULES_SHOWN = 30
_INCOMING_SHOWN = 5


def slots(review: Review, arguments: Arguments) -> Context:
    """The roles' shares, and the slots in which a correction counts for most."""
    index, start = review.index, _number(arguments, "start") or 0
    order = _choice(arguments, "order", slot_queries.ORDERS) or "size"
    names = arguments.getlist("shown") or slot_queries.list_slots(index, order, start)
    return {
        "counts": count_roles(index, Filter()),
        "slots": slot_queries.get_slots(index, names),
        "rules": list(link_queries.rule_counts(index).items())[:_RULES_SHOWN],
        "total": slot_queries.count_slots(index),
        "order": order,
        "start": start,
        "size": slot_queries.PAGE_SIZE,
    }


def pages(review: Review, arguments: Arguments) -> Context:
    """The pages whose URL or title holds some words."""
    words, start = arguments.get("q", "").strip(), _number(arguments, "start") or 0
    rows, total = page_queries.find_pages(review.index, words, start)
    size = page_queries.PAGE_SIZE
    return {"words": words, "pages": rows, "total": total, "start": start, "size": size}


def page(review: Review, arguments: Arguments) -> Context:
    """One page with its links coloured, and the links that lead to it."""
    index = review.index
    typed = arguments.get("url", "")
    row = page_queries.get_page(index, typed) or page_queries.get_page(index, page_url(typed) or "")
    if row is None:
        raise NotFound("The crawl has no page at this URL, and no link to one.")
    url = row["url"]
    own = link_queries.links_on(index, url)
    incoming, first_incoming = link_queries.first_by_role(index, Filter(to=url), _INCOMING_SHOWN)
    markup = why_not = None
    if row["links"] is not None:
        try:
            markup = review.pages.markup(url, own, _link_attributes)
        except InputError as error:
            why_not = str(error)
    return {
        "page": row,
        "audited": audited_page(index, url),
        "outgoing": {role: sum(link.role == role for link in own) for role in ROLES},
        "incoming": incoming,
        "first_incoming": first_incoming,
        "links": own[: 10 * link_queries.PAGE_SIZE],
        "markup": markup,
        "why_not": why_not,
    }


def _link_attributes(link: Link) -> str:
    return f'id="link-{link.position}" data-link="{link.id}" tabindex="0"'


def inspector(review: Review, arguments: Arguments) -> Context:
    """The panel beside a page: why one link has its role, and the buttons that correct it."""
    found = get_links(review.index, [_number(arguments, "id") or 0])
    if not found:
        raise NotFound("The crawl has no such link.")
    [link] = found
    names = [link.slot] if link.slot else []
    return {"one": link, "slots": slot_queries.get_slots(review.index, names)}


def links(review: Review, arguments: Arguments) -> Context:
    """The links that pass a filter."""
    index, wanted = review.index, _filter(arguments)
    order = _choice(arguments, "order", link_queries.ORDERS) or "confidence"
    listing = list_links(
        index, wanted, order, _number(arguments, "after"), _number(arguments, "before")
    )
    ids = arguments.getlist("shown", int) or listing.ids
    return {
        "wanted": wanted,
        "order": order,
        "listing": listing,
        "links": get_links(index, ids),
        "rules": link_queries.rule_counts(index),
        "slots": slot_queries.get_slots(index, [wanted.slot] if wanted.slot else []),
    }


def _filter(arguments: Arguments) -> Filter:
    searches = {name: arguments.get(name, "").strip() for name in ("text", "target", "page")}
    names = {name: arguments.get(name) for name in ("rule", "slot", "on", "to", "through")}
    corrected = _choice(arguments, "corrected", ("yes", "no"))
    return Filter(
        role=_choice(arguments, "role", ROLES),
        least=_number(arguments, "least"),
        most=_number(arguments, "most"),
        corrected=None if corrected is None else corrected == "yes",
        **{name: value for name, value in (searches | names).items() if value},
    )


def audit(review: Review, arguments: Arguments) -> Context:
    """One of the audit's findings."""
    name = _choice(arguments, "finding", FINDINGS) or "ranking"
    start = _number(arguments, "start") or 0
    latest, pending = review.audit()
    return {
        "audit": latest,
        "pending": pending,
        "name": name,
        "rows": list_finding(review.index, name, start, _FINDING_ROWS),
        "start": start,
        "size": _FINDING_ROWS,
    }


def corrections(review: Review, arguments: Arguments) -> Context:
    """The files of corrections, and the commands that take them."""
    held = review.corrections
    labels = [shlex.quote(str(review.files.labels))] if held.labels else []
    rules = ["--rules", shlex.quote(str(review.files.rules))] if held.rules else []
    crawl = shlex.quote(review.location)
    commands = [
        ["linkroles build", crawl, *["--labels"] * len(labels), *labels, *rules],
        ["linkroles score", crawl, *labels, *rules],
        ["linkroles refit", crawl, *labels, *rules, "--out weights.csv"],
    ]
    return {
        "unmatched": held.link_count - count_corrected(review.index),
        "commands": [" ".join(words) for words in commands] if labels or rules else [],
    }


PATHS: dict[str, View] = {
    "/": slots,
    "/pages": pages,
    "/page": page,
    "/link": inspector,
    "/links": links,
    "/audit": audit,
    "/corrections": corrections,
}


def _number(arguments: Arguments, name: str) -> int | None:
    text = arguments.get(name, "").strip()
    if text and not (text.isdecimal() and len(text) <= 18):
        raise InputError(f"In this view's URL, {name} must be a whole number.")
    return int(text) if text else None


def _choice(arguments: Arguments, name: str, choices: Collection[str]) -> str | None:
    text = arguments.get(name)
    if text and text not in choices:
        raise InputError(f"In this view's URL, {name} must be one of {', '.join(choices)}.")
    return text or None
