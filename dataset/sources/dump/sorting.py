"""Sorting rows by a key on disk, in memory that does not grow with their number.

DuckDB sorts on disk too, but under a small memory limit it fails on large inputs. This also leaves
files that workers read by themselves.
"""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dataset.common.parallel import Spread, in_order

KEY = "key"
_RUN_ROWS = 60_000  # a multiple of the size of a list's page
_MOST_RANGES = 32  # in one step; workers split each range further
_SAMPLED = 500  # one key in so many


class Run(NamedTuple):
    """All the rows of a range of keys, or a slice of the rows of one key."""

    path: Path
    start: int = 0
    """For a slice, how many rows of its key precede it."""
    total: int | None = None
    """For a slice, how many rows its key has."""

    def read(self) -> pa.Table:
        """The rows, in the order in which they were added."""
        return pa.concat_tables(_tables(self.path)).combine_chunks()

    def read_sorted(self) -> pa.Table:
        """The rows by key. Those of one key are in the order in which they were added."""
        rows = self.read()
        return rows.take(np.argsort(rows[KEY].to_numpy(), kind="stable"))


class ExternalSort:
    """Takes tables whose column ``key`` holds whole numbers."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._writer: pa.RecordBatchStreamWriter | None = None
        self._rows = 0
        self._sample: list[int] = []
        self._least = self._most = 0

    def add(self, rows: pa.Table) -> None:
        """Append rows to the file."""
        if not len(rows):
            return
        keys = rows[KEY].to_numpy()
        if self._writer is None:
            self._writer = pa.ipc.new_stream(str(self._path), rows.schema)
            self._least = self._most = int(keys[0])
        self._writer.write_table(rows, _RUN_ROWS)
        self._sample += keys[-self._rows % _SAMPLED :: _SAMPLED].tolist()
        self._least, self._most = (
            min(self._least, int(keys.min())),
            max(self._most, int(keys.max())),
        )
        self._rows += len(rows)

    def runs(self, spread: Spread = in_order, *, slicing: bool = False) -> list[Run]:
        """Small runs in the order of their keys. Only ``slicing`` parts the rows of one key."""
        self._close()
        if self._rows <= _RUN_ROWS:
            return [Run(self._path)] if self._rows else []
        if self._least == self._most:
            return list(self._slices()) if slicing else [Run(self._path)]
        ranges = self._split()
        pa.default_memory_pool().release_unused()  # or each step's freed buffers would add up
        return list(
            chain.from_iterable(spread(partial(ExternalSort.runs, slicing=slicing), ranges))
        )

    def _close(self) -> None:
        if self._writer:
            self._writer.close()
        self._writer = None  # which closes its file

    def _split(self) -> list["ExternalSort"]:
        """Share the rows among narrower ranges, of about equal size."""
        count = min(_MOST_RANGES, self._rows * 4 // (3 * _RUN_ROWS) + 1)
        sample = np.sort(self._sample)
        firsts = sample[np.arange(1, count) * len(sample) // count]
        # No range may hold all the keys, however many rows have the least of them.
        firsts = np.unique(np.maximum(firsts, self._least + 1))
        ranges = [ExternalSort(Path(f"{self._path}-{index}")) for index in range(len(firsts) + 1)]
        for rows in _batched(self._path):
            owners = np.searchsorted(firsts, rows[KEY].to_numpy(), side="right").astype(np.uint8)
            order = np.argsort(owners, kind="stable")
            bounds = np.searchsorted(owners[order], np.arange(len(ranges) + 1))
            rows = rows.take(order)
            for narrower, start, stop in zip(ranges, bounds, bounds[1:], strict=False):
                narrower.add(rows.slice(start, stop - start))
        for narrower in ranges:
            narrower._close()
        self._path.unlink()
        return ranges

    def _slices(self) -> Iterator[Run]:
        for index, rows in enumerate(_batched(self._path)):
            path = Path(f"{self._path}-{index}")
            with pa.ipc.new_stream(str(path), rows.schema) as writer:
                writer.write_table(rows)
            yield Run(path, index * _RUN_ROWS, self._rows)
        self._path.unlink()


def _tables(path: Path) -> Iterator[pa.Table]:
    with pa.OSFile(str(path)) as file:
        yield from (pa.Table.from_batches([batch]) for batch in pa.ipc.open_stream(file))


def _batched(path: Path) -> Iterator[pa.Table]:
    """A file's rows, ``_RUN_ROWS`` at a time."""
    pending, count = [], 0
    for table in _tables(path):
        pending.append(table)
        if (count := count + len(table)) >= _RUN_ROWS:
            rows = pa.concat_tables(pending)
            yield rows.slice(0, _RUN_ROWS).combine_chunks()
            pending, count = [rows.slice(_RUN_ROWS)], count - _RUN_ROWS
    if count:
        yield pa.concat_tables(pending).combine_chunks()
