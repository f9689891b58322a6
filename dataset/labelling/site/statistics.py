"""What repeats and what varies among the links of one slot."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain

from dataset.labelling.cues.registry import Cues, cue
from dataset.labelling.site.sample import Row, SlotSample

MOST = 0.8
"""The share of a slot's links at which a trait counts as the slot's."""
FEWEST = 3
"""Pages, targets or sentences that it takes to show a pattern."""

_SENTENCE = cue("prose:paragraph", "prose:sentence")
_RUNS_ON = cue("before:words", "after:words")
_NOT_CITING = cue(
    "url:same-page", "url:script", "url:contact", "text:none", "text:number", "text:date"
) | cue("text:symbol", "path:tag", "path:person", "rel:template", "block:heading", "class:api")
_PARAGRAPH_PHRASE = cue("prose:phrase", "block:paragraph", "before:words")


class SlotStatistics:
    """Counts over the sampled pages of a slot."""

    def __init__(self, sample: SlotSample) -> None:
        by_page = sample.rows_by_page()
        self.pages = sample.pages
        self.sampled = len(by_page)
        self.links_per_page = sum(map(len, by_page)) / self.sampled
        self.rows: list[Row] = list(dict.fromkeys(chain.from_iterable(by_page)))
        """Each distinct link once, so that a repeated one is no stronger a witness."""
        self.link_pages = Counter(
            chain.from_iterable({row[2:] for row in rows} for rows in by_page)
        )
        """On how many sampled pages each pair of target and text is."""
        self.sentence_pages = Counter(
            chain.from_iterable({row[1] for row in rows} for rows in by_page)
        )
        del self.sentence_pages[0]
        self.targets = {target for target, _ in self.link_pages}
        self.texts = {text for _, text in self.link_pages}

    def share(self, cues: Cues) -> float:
        """The share of the distinct links that have any of these cues."""
        return sum(1 for row in self.rows if row[0] & cues) / len(self.rows)

    def has_fixed_words(self) -> bool:
        """Whether links to different pages start with one word, as in "Continue reading ..."."""
        if len(self.targets) < FEWEST:
            return False
        starts = Counter(text.partition(" ")[0] for _, text in self.link_pages)
        word, links = starts.most_common(1)[0]
        return bool(word) and links >= MOST * len(self.link_pages)

    def written_links(self) -> list[Row]:
        """The links that stand in running text which few of the slot's pages share."""
        rare = max(1, self.sampled // 2)
        return [
            row
            for row in self.rows
            if _in_running_text(row[0]) and self.sentence_pages[row[1]] <= rare
        ]

    def commonest_role(self, roles_of: Callable[[Sequence[Cues]], list[str]]) -> str | None:
        """The role that the pages alone give to most of the links, if there are enough."""
        if len(self.link_pages) < FEWEST:
            return None
        role, links = Counter(roles_of([row[0] for row in self.rows])).most_common(1)[0]
        return role if links >= MOST * len(self.rows) else None


def _in_running_text(link: Cues) -> bool:
    if link & _NOT_CITING:
        return False
    return (
        bool(link & _SENTENCE and link & _RUNS_ON) or link & _PARAGRAPH_PHRASE == _PARAGRAPH_PHRASE
    )
