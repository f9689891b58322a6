"""What repeats and what varies among the links of one slot."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain

from dataset.labelling.cues.registry import Cues, cue
from dataset.labelling.site.sample import Row, SlotSample

MOST = 0.8
"""The share of a slot's links or pages at which a trait counts as the slot's."""
FEWEST = 3
"""Pages, targets or sentences that it takes to show a pattern."""

_MID_SENTENCE = cue("before:words")
_SENTENCE = cue("prose:paragraph", "prose:sentence")
_PARAGRAPH = cue("block:paragraph")
_PHRASE, _RUNS_ON = cue("prose:phrase"), cue("after:words")
_GOES_ON = cue("after:words", "after:full-stop")
_CODE = cue("landmark:pre", "nearest:api", "nearest:index")
_FORM, _TEXT = cue("landmark:form"), cue("nearest:writing", "nearest:article")
_NOT_CITING = (
    cue("url:same-page", "url:script", "url:contact", "path:tag", "path:person", "rel:template")
    | cue("text:none", "text:number", "text:date", "text:symbol", "path:site-page")
    | cue("block:heading", "class:api", "landmark:nav")
)


def in_running_text(link: Cues) -> bool:
    """Whether a link is worded into a sentence, unlike a title that a description follows."""
    if link & _NOT_CITING or (link & _FORM and not link & _TEXT):
        return False
    if link & _PARAGRAPH:
        return bool(link & (_SENTENCE | _PHRASE) and link & (_MID_SENTENCE | _RUNS_ON))
    return bool(link & _SENTENCE and link & _MID_SENTENCE and link & _GOES_ON and not link & _CODE)


class SlotStatistics:
    """Counts over the sampled pages of a slot."""

    def __init__(self, sample: SlotSample) -> None:
        by_page = sample.rows_by_page()
        self.pages = sample.pages
        self.sampled = len(by_page)
        self.links = sum(map(len, by_page))
        self.rows: list[Row] = list(dict.fromkeys(chain.from_iterable(by_page)))
        """Each distinct link once, so that a repeated one is no stronger a witness."""
        self.link_pages = Counter(chain.from_iterable({r[2:] for r in rows} for rows in by_page))
        """On how many sampled pages each pair of target and text is."""
        self.sentence_pages = Counter(chain.from_iterable({r[1] for r in rows} for rows in by_page))
        """On how many sampled pages each sentence is."""
        del self.sentence_pages[0]
        self.targets = {target for target, _ in self.link_pages}
        self.text_pages = Counter(chain.from_iterable({r[3] for r in rows} for rows in by_page))
        self.in_text = [row for row in self.rows if row[1] and in_running_text(row[0])]

    def is_repeated(self, sampled_pages: int, least: float, region_pages: int) -> bool:
        """Whether what so many sampled pages have is on the share ``least`` of a region's pages."""
        estimate = sampled_pages * self.pages / self.sampled
        return sampled_pages >= FEWEST and estimate >= least * region_pages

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

    def commonest_role(self, roles: Mapping[Cues, str]) -> str | None:
        """The role that the pages alone give to most of the links, if there are enough."""
        if len(self.link_pages) < FEWEST:
            return None
        role, links = Counter([roles[row[0]] for row in self.rows]).most_common(1)[0]
        return role if links >= MOST * len(self.rows) else None
