"""What a crawl or an export knows of a page: that it is broken, or that it was never read."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dataset.storage.summary import BROKEN, Coverage

_REFUSALS = (401, 403, 407, 418, 429, 451)
"""Statuses which say that we may not see a page, and not that it is gone."""
_FILE = r"(?i)^[^?#]*//[^?#]*/[^/?#]*\.[a-z][a-z0-9]{1,4}([?#]|$)"
_PAGE_FILE = r"(?i)^[^?#]*\.([sx]?html?|php\d?|aspx?|jsp|cfm|cgi|pl|do)([?#]|$)"


def is_broken(status: pa.Array, skipped: pa.Array | None = None) -> pa.BooleanArray:
    """Whether each page is known to be broken, by its status or the reason that it was skipped."""
    error = pc.and_(pc.greater_equal(status, 400), pc.less(status, 600))
    broken = pc.and_not(error, pc.is_in(status, pa.array(_REFUSALS, status.type))).fill_null(False)
    if skipped is None:
        return broken
    return pc.or_(broken, pc.is_in(skipped, pa.array(sorted(BROKEN))))


def may_be_page(urls: pa.Array) -> NDArray[np.bool_]:
    """Whether each URL may be an HTML page, by its ending."""
    file = np.array(pc.match_substring_regex(urls, _FILE), dtype=bool)
    file[file] = ~np.array(pc.match_substring_regex(urls.filter(file), _PAGE_FILE), dtype=bool)
    return ~file


def inferred_coverage(unread: int) -> Coverage:
    """The coverage of an input that recorded none, by how many of its sites' pages it lacks."""
    if unread:
        return Coverage(False, ["it lacks pages of its sites that its links lead to"], unread)
    return Coverage(True, left=0)
