"""Failures that are not bugs."""


class InputError(Exception):
    """Something the user can mend. The message names the cause and the remedy."""


class PageRefused(InputError):
    """A page is past a stated limit. ``reason`` is what ``pages/`` records for it."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class CrawlChanged(InputError):
    """Another command replaced a crawl's files while they were being read. Read them again."""
