"""The kinds of link on a dump's pages: each one's rule, role and region."""

from enum import Enum

from dataset.roles import ACTION, NAVIGATION, SUGGESTION
from dataset.sources.dump.notice import KNOWN, RECONSTRUCTED


class Rule(Enum):
    """A kind of link. Those in ``KNOWN`` are in the dump; the others are rebuilt."""

    QUESTION = (f"{KNOWN}question", SUGGESTION, "main")
    ANSWER = (f"{KNOWN}answer", SUGGESTION, "main")
    COMMENT = (f"{KNOWN}comment", SUGGESTION, "comment")
    DUPLICATE = (f"{KNOWN}duplicate-notice", SUGGESTION, "main")
    MENU = (f"{RECONSTRUCTED}menu", NAVIGATION, "nav")
    TITLE = (f"{RECONSTRUCTED}title", NAVIGATION, "main")
    TAG = (f"{RECONSTRUCTED}tag", NAVIGATION, "main")
    AUTHOR = (f"{RECONSTRUCTED}author", NAVIGATION, "main")
    COMMENTER = (f"{RECONSTRUCTED}commenter", NAVIGATION, "comment")
    REVISIONS = (f"{RECONSTRUCTED}revisions", NAVIGATION, "main")
    LINKED = (f"{RECONSTRUCTED}linked", NAVIGATION, "sidebar")
    LIST = (f"{RECONSTRUCTED}list", NAVIGATION, "main")
    PAGINATION = (f"{RECONSTRUCTED}pagination", NAVIGATION, "nav")
    ACCOUNT = (f"{RECONSTRUCTED}account", ACTION, "header")
    ASK = (f"{RECONSTRUCTED}ask", ACTION, "nav")
    SHARE = (f"{RECONSTRUCTED}share", ACTION, "main")
    EDIT = (f"{RECONSTRUCTED}edit", ACTION, "main")
    ADD_COMMENT = (f"{RECONSTRUCTED}add-comment", ACTION, "comment")
    FEED = (f"{RECONSTRUCTED}feed", ACTION, "sidebar")

    def __init__(self, rule: str, role: str, region: str) -> None:
        self.rule, self.role, self.region = rule, role, region
