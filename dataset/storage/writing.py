"""Starting, resuming, replacing and rewriting a crawl, without harm to what its folder holds.

This keeps the rule of ``dataset.common.outputs`` for an output that grows by parts, from many
workers and on object stores too. What is to replace a crawl's files is written to a hidden draft,
itself a crawl. A journal there commits it, and the next run finishes a move that was cut short.
"""

import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from dataset.common.errors import InputError
from dataset.common.files import locked, run_to_completion
from dataset.storage.crawl import SCHEMAS, Crawl
from dataset.storage.manifest import FORMAT_VERSION, MANIFEST, PROGRESS, Manifest

_LOCK = ".lock"
_REPLACEMENT, _REWRITE = ".linkroles-replacement", ".linkroles-rewrite"
_JOURNAL = "journal"


@contextmanager
def writing(
    crawl: Crawl, manifest: Manifest, *, force: bool = False, inputs: Collection[str] = ()
) -> Iterator[Crawl]:
    """Lock the folder, and yield the crawl to add parts to: ``crawl`` itself, or its replacement.

    A replacement takes the old crawl's place when the block ends, if it holds a page. If the block
    raises, the same call resumes it. The files at the absolute paths ``inputs`` are never removed.
    """
    with exclusive(crawl):
        manifest = replace(manifest, forced=force)
        old = crawl.manifest() if crawl.exists() else None
        if not (old and _holds_a_page(crawl)):
            target = _start(crawl, manifest.following(old), inputs)
        elif _continues(old, manifest, crawl.location):
            target = _resume(crawl)
        else:
            renewed = manifest if force else replace(manifest, id=old.id)
            target = _replacement(crawl.subfolder(_REPLACEMENT), renewed.following(old))
        yield target
        target.refresh()
        if not target.manifest().finished:
            target.save_manifest(replace(target.manifest(), finished=True))
        if target is not crawl and _holds_a_page(target):
            _commit(crawl, target, _replaceable_files(crawl, inputs))
        else:  # also one that an earlier run began, and that this run did not ask for
            _discard(crawl.subfolder(_REPLACEMENT))


@contextmanager
def rewriting(crawl: Crawl, tables: Collection[str]) -> Iterator[Crawl]:
    """Yield a draft to commit new versions of parts to, which then all take effect at once.

    Only ``tables`` may be committed. Their other parts stay as they are. The caller holds the lock.
    """
    crawl.refresh()
    draft = crawl.subfolder(_REWRITE)
    _discard(draft)
    draft.save_manifest(crawl.manifest().rewritten(tables))
    try:
        yield draft
        changed = any(draft.own_parts(table) for table in tables)
        for table in tables if changed else ():
            for part in {*crawl.own_parts(table)} - {*draft.own_parts(table)}:
                draft.write_file(draft.path(table, part), crawl.read_file(crawl.path(table, part)))
    except BaseException:
        _discard(draft)
        raise
    if changed:
        _commit(crawl, draft, [path for table in tables for path in crawl.files(table)])
    else:
        _discard(draft)


@contextmanager
def exclusive(crawl: Crawl) -> Iterator[None]:
    """Keep other writers from a crawl or an empty folder, and finish what a kill cut short."""
    if crawl.filesystem.get_file_info(crawl.root).is_file:
        raise InputError(f"{crawl.location} is a file. A crawl needs a folder.")
    if crawl.exists():
        crawl.manifest()
    elif any(not name.startswith(".") for name in crawl.names()):
        raise InputError(f"{crawl.location} holds files and is not a crawl. Choose another folder.")
    crawl.filesystem.create_dir(crawl.root)
    with _lock(crawl):
        _recover(crawl)
        yield


def upgrade(crawl: Crawl) -> None:
    """Bring a crawl to today's format, so that new parts match the old. Needs the lock."""
    old = crawl.manifest()
    if old.format == FORMAT_VERSION:
        return
    draft = crawl.subfolder(_REWRITE)
    draft.save_manifest(replace(old.following(old), format=FORMAT_VERSION))
    for table in ("archive", "steps"):
        for part in {*crawl.own_parts(table)} & {*crawl.parts()}:
            draft.write_file(draft.path(table, part), crawl.read_file(crawl.path(table, part)))
    for part in crawl.parts():
        draft.commit(part, {table: crawl.read_part(table, part) for table in SCHEMAS})
    _commit(crawl, draft, _own_files(crawl))


def _lock(crawl: Crawl) -> AbstractContextManager[None]:
    if not crawl.local:  # object stores have no locks
        return nullcontext()
    busy = f"Another crawl is writing to {crawl.location}. Wait, or choose another folder."
    return locked(Path(crawl.root, _LOCK), busy)


def _continues(old: Manifest, wanted: Manifest, location: str) -> bool:
    """Whether a run adds to the old crawl instead of replacing it. Refuses if it may do neither."""
    differences = old.differences(wanted)
    if differences and not wanted.forced:
        raise InputError(
            f"{location} holds a crawl that differs in: {', '.join(differences)}. Give the same "
            "as before to add to it, choose another folder, or replace it with --force (for "
            "scrapy, -a force=1)."
        )
    interrupted = old.forced and not old.finished
    return (
        not differences and old.revision == wanted.revision and (interrupted or not wanted.forced)
    )


def _start(crawl: Crawl, manifest: Manifest, inputs: Collection[str]) -> Crawl:
    for path in _replaceable_files(crawl, inputs) if crawl.exists() else ():
        crawl.filesystem.delete_file(path)
    crawl.save_manifest(manifest)
    return crawl


def _resume(crawl: Crawl) -> Crawl:
    upgrade(crawl)
    committed = {path for table in _tables(crawl) for path in crawl.files(table)}
    committed |= {crawl.path(PROGRESS, source) for source in crawl.own_parts(PROGRESS)}
    for path in set(_own_files(crawl)) - committed:
        crawl.filesystem.delete_file(path)
    return crawl


def _replacement(draft: Crawl, manifest: Manifest) -> Crawl:
    if draft.exists():
        _recover(draft)
        begun = draft.manifest()
        if not begun.differences(manifest) and begun.revision == manifest.revision:
            return _resume(draft)
    _discard(draft)
    return _start(draft, manifest, ())


def _holds_a_page(crawl: Crawl) -> bool:
    if crawl.manifest().finished and {*crawl.own_parts("links")} - {*crawl.parts()}:
        return True  # some of pages/ is lost, and the other tables may be all that is left
    try:
        return any(len(pages.drop_null()) for pages in crawl.scan("pages", ["links"]))
    except InputError:  # a damaged part may hold some
        return True


def _tables(crawl: Crawl) -> list[str]:
    return [name for name in crawl.names() if "." not in name]


def _own_files(crawl: Crawl) -> list[str]:
    """Our files in the tables' folders, with the half-written ones that a kill left."""
    manifest, paths = crawl.manifest(), []
    for table in _tables(crawl):
        for name in crawl.names(table):
            whole = name[1:].removesuffix(".draft") if name.endswith(".draft") else name
            if manifest.part_of(table, whole):
                paths.append(f"{crawl.root}/{table}/{name}")
    if manifest.format == 1 and not manifest.finished:
        paths.append(f"{crawl.root}/{PROGRESS}/unfinished")
    return paths


def _replaceable_files(crawl: Crawl, inputs: Collection[str]) -> list[str]:
    """Our files, except the inputs. A table's folder may be a link to another disk."""
    return [
        path
        for path in _own_files(crawl)
        if crawl.subfolder(path.removeprefix(f"{crawl.root}/")).address not in inputs
    ]


def _commit(crawl: Crawl, draft: Crawl, obsolete: list[str]) -> None:
    names = [path.removeprefix(crawl.root) for path in obsolete]
    draft.write_file(f"{draft.root}/{_JOURNAL}", json.dumps(names).encode())
    run_to_completion(lambda: _move_into_place(crawl, draft))


def _recover(crawl: Crawl) -> None:
    for name in (_REWRITE, _REPLACEMENT):
        draft = crawl.subfolder(name)
        if _JOURNAL in draft.names():
            _move_into_place(crawl, draft)
        elif name == _REWRITE or MANIFEST not in draft.names():
            _discard(draft)
    crawl.refresh()


def _move_into_place(crawl: Crawl, draft: Crawl) -> None:
    """New files have new names, so readers see the old ones until the manifest changes."""
    filesystem, journal = crawl.filesystem, f"{draft.root}/{_JOURNAL}"
    move = shutil.move if crawl.local else filesystem.move  # a table may be on another disk
    if obsolete := draft.read_file(journal):
        draft.refresh()
        for table in _tables(draft):
            for part in draft.own_parts(table):
                path = draft.path(table, part)
                filesystem.create_dir(f"{crawl.root}/{table}")
                move(path, crawl.root + path.removeprefix(draft.root))
        crawl.save_manifest(draft.manifest())
        for name in json.loads(obsolete):
            with suppress(FileNotFoundError):
                filesystem.delete_file(crawl.root + name)
        filesystem.delete_file(journal)
    _discard(draft)


def _discard(draft: Crawl) -> None:
    """The manifest goes first, so that a half-deleted draft is never resumed."""
    with suppress(FileNotFoundError):
        draft.filesystem.delete_file(f"{draft.root}/{MANIFEST}")
    with suppress(FileNotFoundError):
        draft.filesystem.delete_dir(draft.root)
    draft.refresh()
