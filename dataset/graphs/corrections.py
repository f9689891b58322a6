"""The user's rules and labels, applied to a crawl's stored links."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset.tables.labels import Labels, match_links


class Rules(NamedTuple):
    """A user's rules, as a function from links to links, and the columns that it reads."""

    apply: Callable[[pa.Table], pa.Table]
    columns: Sequence[str]


def read_rules(path: str) -> Rules:
    """Read a rules file."""
    from dataset.labelling import overrides  # spares every other build the labeller

    apply = partial(overrides.apply_overrides, overrides.read_overrides(path))
    return Rules(apply, overrides.STORED_COLUMNS)


@dataclass
class Corrections:
    """Sets roles by rules and then by labels, and counts the links that it sets."""

    labels: Labels = field(default_factory=dict)
    rules: Rules | None = None
    labelled: int = 0
    """How many links a label has named so far."""
    changed_by_rules: int = 0

    @property
    def columns(self) -> list[str]:
        """The columns of ``links`` that ``apply`` reads."""
        return [*(self.rules.columns if self.rules else ()), *(["href"] if self.labels else ())]

    def apply(self, links: pa.Table) -> pa.Table:
        """Correct a table that holds whole pages."""
        if self.rules:
            before, links = links["role"], self.rules.apply(links)
            self.changed_by_rules += pc.sum(pc.not_equal(before, links["role"])).as_py() or 0
        if roles := match_links(self.labels, links):
            self.labelled += len(roles)
            rows = sorted(roles)
            links = _with_values(links, "role", rows, [roles[row] for row in rows])
            links = _with_values(links, "confidence", rows, [1.0] * len(rows))
        return links


def _with_values(links: pa.Table, name: str, rows: list[int], values: Sequence[object]) -> pa.Table:
    mask = np.zeros(len(links), dtype=bool)
    mask[rows] = True
    column = links[name].combine_chunks()
    column = pc.replace_with_mask(column, pa.array(mask), pa.array(values, column.type))
    return links.set_column(links.column_names.index(name), name, column)
