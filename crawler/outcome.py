"""What a finished crawl tells its user."""

from dataclasses import dataclass

from dataset.storage.summary import Coverage, Summary


@dataclass(frozen=True)
class Outcome:
    """A crawl's counts, its coverage and the warnings of the run."""

    summary: Summary
    coverage: Coverage
    warnings: list[str]
