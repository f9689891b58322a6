"""A graph to train and test on, and the scoring of models and baselines on its test edges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset import metrics
from dataset.common.errors import InputError
from dataset.graphs.indexed import Graph, load_graph
from dataset.tables.edges import EdgeFile
from model.evaluation.baselines import Guesses, by_neighbours, by_rule, rule_applies
from model.evaluation.splits import Rows, labelled_rows
from model.models.registry import model_class
from model.run import Run, edges_of
from model.settings import Settings


class Untrainable(InputError):
    """A graph has too few roles to learn from."""


@dataclass(frozen=True)
class Task:
    """A labelled graph, on whose test rows models and baselines are scored."""

    graph: Graph
    """Without repeated rows, which would put a test edge in training."""
    rule: Guesses | None
    """The guesses of the paper's rule, where it can be applied."""

    @classmethod
    def load(cls, file: EdgeFile, settings: Settings | None = None) -> Self:
        """Read a graph, with what the model of these settings needs of it."""
        with_text = settings is not None and model_class(settings.model).reads_text(settings)
        graph = load_graph(file, with_text)
        if len(graph.roles) < 2:
            found = f"only the role {graph.roles[0]!r}" if graph.roles else "no roles"
            raise Untrainable(f"{file.path} has {found}. A model needs edges of at least two.")
        rule = by_rule(graph, file) if rule_applies(graph) else None
        rows = graph.distinct_rows()
        return cls(graph.rows(rows), None if rule is None else rule[rows])

    @property
    def notes(self) -> list[str]:
        """What a reader of the scores should be told."""
        if self.rule is None and rule_applies(self.graph):
            return ["The paper's rule is left out: it reads anchor text, and the graph has none."]
        return []

    def shuffled(self, tests: Sequence[Rows], seed: int) -> Self:
        """The paper's control: the same edges, with their roles in a random order.

        Roles move within a fold, so the same folds serve, with the same class sizes.
        """
        role, rng = self.graph.role.copy(), np.random.default_rng([seed, 1])
        never_tested = np.setdiff1d(labelled_rows(self.graph), np.concatenate(tests))
        for rows in (*tests, never_tested):
            role[rows] = rng.permutation(role[rows])
        return replace(self, graph=replace(self.graph, role=role))

    def predict(self, run: Run, test: Rows) -> pa.Table:
        """Predict the test edges as the ``predict`` command would."""
        return pa.Table.from_batches(run.stream(edges_of(self.graph.rows(test))), run.schema)

    def score(self, guesses: Guesses | pa.Table, test: Rows) -> metrics.Scores:
        """Score role numbers, or a run's predictions, against the test edges' roles."""
        roles = self.graph.roles
        if isinstance(guesses, pa.Table):
            guesses = pc.index_in(guesses["role"], pa.array(roles)).fill_null(len(roles)).to_numpy()
        if guesses.max() >= len(roles):  # a role that the graph lacks
            guesses, roles = guesses.clip(max=len(roles)), (*roles, "other")
        return metrics.score(self.graph.role[test], guesses, roles)

    def baselines(self, test: Rows) -> dict[str, metrics.Scores]:
        """The scores of the baselines that need no training, by name."""
        scores = {"random": metrics.chance(self.graph.role[test], self.graph.roles)}
        if self.rule is not None:
            scores["rule"] = self.score(self.rule[test], test)
        scores["neighbour majority"] = self.score(by_neighbours(self.graph, test), test)
        return scores


def unseen_count(predictions: pa.Table) -> int:
    """How many of the edges have a page that training never saw."""
    return int(pc.sum(pc.or_(predictions["source_unseen"], predictions["target_unseen"])).as_py())
