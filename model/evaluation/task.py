"""A graph to train and test on, and the scoring of models and baselines on its test edges."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset import metrics
from dataset.common.errors import InputError
from dataset.graphs.indexed import UNLABELLED, Graph, load_graph
from dataset.tables.edges import EdgeFile
from model.evaluation.baselines import Guesses, at_random, by_neighbours, by_rule
from model.evaluation.splits import Rows, labelled_rows
from model.run import Run, edges_of


class Untrainable(InputError):
    pass


@dataclass(frozen=True)
class Task:
    graph: Graph
    """Without repeated rows, which would put a test edge in training."""
    rule: Guesses | None

    @classmethod
    def load(cls, file: EdgeFile) -> Self:
        graph = load_graph(file)
        if len(graph.roles) < 2:
            found = f"only the role {graph.roles[0]!r}" if graph.roles else "no roles"
            raise Untrainable(f"{file.path} has {found}. A model needs edges of at least two.")
        rule, rows = by_rule(graph, file), graph.distinct_rows()
        return cls(graph.rows(rows), None if rule is None else rule[rows])

    def shuffled(self, seed: int) -> Self:
        """The paper's control: the same edges, with their roles dealt out anew."""
        role, rows = self.graph.role.copy(), labelled_rows(self.graph)
        role[rows] = np.random.default_rng([seed, 1]).permutation(role[rows])
        return replace(self, graph=replace(self.graph, role=role))

    def hiding(self, test: Rows) -> Graph:
        role = self.graph.role.copy()
        role[test] = UNLABELLED
        return replace(self.graph, role=role)

    def predict(self, run: Run, test: Rows) -> pa.Table:
        return pa.Table.from_batches(run.stream(edges_of(self.graph.rows(test))), run.schema)

    def score(self, guesses: Guesses | pa.Table, test: Rows) -> metrics.Scores:
        roles = self.graph.roles
        if isinstance(guesses, pa.Table):
            guesses = pc.index_in(guesses["role"], pa.array(roles)).to_numpy()
        if guesses.max() >= len(roles):  # the rule may give a role that the graph lacks
            guesses, roles = guesses.clip(max=len(roles)), (*roles, "other")
        return metrics.score(self.graph.role[test], guesses, roles)

    def baselines(self, test: Rows, seed: int) -> dict[str, metrics.Scores]:
        guesses = {
            "random": at_random(self.graph, test, seed),
            "rule": None if self.rule is None else self.rule[test],
            "neighbour majority": by_neighbours(self.graph, test),
        }
        return {name: self.score(own, test) for name, own in guesses.items() if own is not None}


def unseen_count(predictions: pa.Table) -> int:
    return int(pc.sum(pc.or_(predictions["source_unseen"], predictions["target_unseen"])).as_py())
