"""From a dump's tables to the parts of a crawl, in memory that does not grow with the dump.

1. The rows become items, which are sorted by question on disk.
2. Each run of questions gives a part of question pages, and entries for the lists.
3. The entries are sorted by list, and each run of them gives a part of list pages.
"""

from collections.abc import Iterator, Mapping

import pyarrow as pa

from dataset.sources.dump.index import INDEXED, PostIndex
from dataset.sources.dump.items import ORPHANS, ItemReader
from dataset.sources.dump.lists import (
    PAGE_SIZE,
    ListPages,
    entries,
    list_questions,
    list_users_and_tags,
)
from dataset.sources.dump.questions import QuestionPages
from dataset.sources.dump.rows import Damage, chunks_of
from dataset.sources.dump.site import Site
from dataset.sources.dump.sorting import ExternalSort, Run
from dataset.sources.dump.tables import TABLES, Table
from dataset.sources.reader import Part, Reading

_PLACES_SHOWN = 5


def dump_parts(
    tables: Mapping[str, Table], site: Site, until: str | None, reading: Reading
) -> Iterator[Part]:
    """The question pages, then the lists."""
    reading.scratch.mkdir(parents=True)
    index, items = PostIndex(reading.scratch / "posts"), ExternalSort(reading.scratch / "items")
    index.add(INDEXED.empty_table())
    for name in TABLES:  # posts come first, since the others are looked up in their index
        if name in tables:
            _read_table(tables[name], ItemReader(index, until), items, reading)
    questions, lists = _sort_lists(items.runs(reading.spread), reading)
    yield from (QuestionPages(site, index, run) for run in questions)
    yield from (ListPages(site, run) for run in lists)


def _read_table(table: Table, reader: ItemReader, items: ExternalSort, reading: Reading) -> None:
    places: list[Damage] = []
    damaged = edited_later = 0
    chunks = chunks_of(table, reading.problems.append)
    for found in reading.spread(getattr(reader, table.name), chunks):
        items.add(found.table)
        if found.posts is not None:
            reader.index.add(found.posts)
        reading.left_out.update(found.left_out)
        places += found.damage[: _PLACES_SHOWN - len(places)]
        damaged, edited_later = damaged + len(found.damage), edited_later + found.edited_later
    if damaged:
        where = ", ".join(f"line {line:,} (byte {offset:,})" for line, offset in places)
        more = f" and in {damaged - len(places):,} more places" if damaged > len(places) else ""
        reading.problems.append(f"{table} is damaged at {where}{more}; the other rows were kept.")
    if edited_later:
        reading.problems.append(
            f"{edited_later:,} posts were edited after {reader.until}, and {TABLES['posts']} has "
            "only their last text. Links to later posts are left out; others may be later too."
        )


def _sort_lists(runs: list[Run], reading: Reading) -> tuple[list[Run], list[Run]]:
    """The runs of items that hold a question, and the runs of all the lists' entries."""
    by_tag_and_user, of_site = (ExternalSort(reading.scratch / name) for name in ("lists", "site"))
    with_questions, on_home_page = [], 0
    for run, listed in zip(runs[::-1], reading.spread(list_questions, runs[::-1]), strict=True):
        by_tag_and_user.add(listed.by_tag_and_user)
        of_site.add(listed.questions)
        newest = listed.questions.slice(0, PAGE_SIZE - on_home_page)
        of_site.add(entries("/", newest["href"], newest["text"]))
        on_home_page += len(newest)
        with_questions += [run] if len(listed.questions) else []
        reading.left_out[ORPHANS] += listed.orphans

    lists, tags = by_tag_and_user.runs(reading.spread, slicing=True), []
    for users, own_tags in reading.spread(
        list_users_and_tags, [run for run in lists if not run.start]
    ):
        of_site.add(users)
        tags += own_tags
    tags.sort(key=lambda tag: (-tag[0], tag[1]))
    paths, names = (pa.array([tag[column] for tag in tags], pa.string()) for column in (1, 2))
    of_site.add(entries("/tags", paths, names))
    return with_questions[::-1], [*of_site.runs(reading.spread, slicing=True), *lists]
