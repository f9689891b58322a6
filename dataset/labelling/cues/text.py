"""Cues in what a link says, and in the words around it."""

import re
from functools import cache

from dataset.labelling.cues.registry import Cues, cue, vocabulary

_WORDS = vocabulary("text")
_WORD = re.compile(r"[^\W\d_]+")
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_ADDRESS = re.compile(r"https?://|www\.|[\w.-]+\.[a-z]{2,6}(/\S*)?$")
_DATE = re.compile(r"\d:\d\d|\b(19|20)\d\d\b|\bago\b|\d[./-]\d+[./-]\d")
_LONGEST_COMMAND = 6  # words; past this, a text that holds an action word is a title
LONGEST_TITLE = 60  # characters; a longer text is not read word by word

NO_TEXT = cue("text:none")
_NUMBER = cue("text:number")
_SYMBOL = cue("text:symbol")
_URL = cue("text:address")
_DATED = cue("text:date")
_COUNTED = cue("text:with-number")
_HANDLE = cue("text:mention-or-tag")
_IDENTIFIER = cue("text:identifier")
_TICKET = cue("text:ticket-number")
_LOWER_CASE = cue("text:lower-case")
_ONE_WORD = cue("text:one-word")
_FEW_WORDS = cue("text:few-words")
_TITLE = cue("text:title")
_LONG = cue("text:long")
_LAST_MARKS = {**dict.fromkeys("!！", cue("text:exclamation")), ":": cue("text:colon")}
_BY_LENGTH = [0, _ONE_WORD, _FEW_WORDS, _FEW_WORDS] + [cue("text:phrase")] * 3

_KIND_OF = {"invitation": "action", "command": "verb"}  # these groups count as the other too
_IS, _STARTS, _HAS, _ENDS = (
    {
        group: cue(f"text:{place}-{group}", f"text:{place}-{_KIND_OF.get(group, group)}")
        for group in _WORDS["phrases"]
    }
    for place in ("is", "starts", "has", "ends")
)
_TITLE_WITH_ACTION = cue("text:title-starts-action")
ACTION_WORDS = sum(_STARTS[group] | _HAS[group] for group in ("action", "offer"))
"""Action words among others. A text that is wholly a command is no title."""
_LABEL_ACTION = cue("label:action")
_LABEL_VERB = cue("label:verb")
_LABEL_TOGGLE = cue("label:toggle")
_LABEL_PAGING = cue("label:paging")

_MID_SENTENCE = cue("before:words")
_AFTER_COLON = cue("before:colon")
_AFTER_SEPARATOR = cue("before:separator")
_AFTER_STOP = cue("before:full-stop")
_AFTER_ELLIPSIS = cue("before:ellipsis")
_BEFORE_WORDS = cue("after:words")
_BEFORE_STOP = cue("after:full-stop")
_BEFORE_SEPARATOR = cue("after:separator")
_LEADS = {group: cue(f"before:{group}-words") for group in _WORDS["leads"]}
_HEADINGS = {group: cue(f"heading:{group}-words") for group in _WORDS["leads"]}
_LEAD_GROUP = {lead: group for group, leads in _WORDS["leads"].items() for lead in leads}


def _index_phrases() -> dict[str, list[tuple[str, str]]]:
    index: dict[str, list[tuple[str, str]]] = {}
    for group, phrases in _WORDS["phrases"].items():
        for phrase in phrases:
            index.setdefault(phrase.partition(" ")[0], []).append((f" {phrase} ", group))
    return index


_BY_FIRST_WORD = _index_phrases()
_FIRST_WORDS = frozenset(_BY_FIRST_WORD)


def long_text_cues(text: str) -> Cues:
    """Cues in a text longer than ``LONGEST_TITLE``."""
    return _URL if text.startswith(("http://", "https://", "www.")) else _LONG


def text_cues(text: str) -> Cues:
    """Cues in the shape, length and words of a link's text."""
    if not text:
        return NO_TEXT
    lowered = text.lower().replace("\N{SOFT HYPHEN}", "")
    plain = lowered.replace(" ", "").isalpha()
    words = lowered.split() if plain else _WORD.findall(lowered)
    if not words:
        return _wordless_cues(text)
    cues = _LOWER_CASE if text[0].islower() else 0
    if not plain:
        if "." in text and _ADDRESS.match(lowered):
            return _URL
        if " " not in text and ("_" in text or "(" in text or "::" in text):
            return _IDENTIFIER
        if text[0] in "@#":
            return _HANDLE
        cues |= _LAST_MARKS.get(text[-1], 0)
        if text[0].isdigit() or text[-1].isdigit():
            cues |= _DATED if _DATE.search(lowered) else _COUNTED
    if not text.isascii() and _UNSPACED.search(text):
        words = _segment("".join(words))
    if len(words) > _LONGEST_COMMAND:
        opening = _phrase_cues(words[:3]) if words[0] in _FIRST_WORDS else 0
        cues |= opening & _STARTS["paging"]  # "Continue reading" and then the title
        opens_with_action = opening & (_STARTS["action"] | _IS["action"])
        return cues | _TITLE | (_TITLE_WITH_ACTION if opens_with_action else 0)
    cues |= _BY_LENGTH[len(words)]
    return cues if _FIRST_WORDS.isdisjoint(words) else cues | _phrase_cues(words)


def _wordless_cues(text: str) -> Cues:
    if _DATE.search(text):
        return _DATED
    if text[0] == "#" and text[1:].isdecimal():
        return _TICKET
    return _NUMBER if any(map(str.isdigit, text)) else _SYMBOL


def _phrase_cues(words: list[str]) -> Cues:
    spaced = f" {' '.join(words)} "
    cues = 0
    for word in _FIRST_WORDS.intersection(words):
        for phrase, group in _BY_FIRST_WORD[word]:
            if (at := spaced.find(phrase)) >= 0:
                cues |= (_HAS if at else _IS if phrase == spaced else _STARTS)[group]
                if at and spaced.endswith(phrase):  # where German and Japanese put the verb
                    cues |= _ENDS[group]
    return cues


def _segment(text: str) -> list[str]:
    """Cut a script without spaces into the phrases that we know and runs of three characters."""
    return _segmenter().findall(text)


@cache
def _segmenter() -> re.Pattern[str]:
    known = "|".join(sorted(filter(_UNSPACED.match, _FIRST_WORDS), key=lambda w: (-len(w), w)))
    return re.compile(f"{known}|[a-z]+|(?:(?!{known}).){{1,3}}")


_AS_LABEL = (
    (_IS["action"] | _STARTS["action"] | _HAS["action"] | _TITLE_WITH_ACTION, _LABEL_ACTION),
    (_IS["verb"] | _STARTS["verb"] | _IS["offer"] | _STARTS["offer"], _LABEL_VERB),
    (_IS["toggle"] | _STARTS["toggle"], _LABEL_TOGGLE),
    (_IS["paging"] | _STARTS["paging"], _LABEL_PAGING),
)


def label_cues(label: str) -> Cues:
    """Cues in a ``title`` or ``aria-label`` that differs from the link's text."""
    said = text_cues(label)
    return sum(meaning for phrases, meaning in _AS_LABEL if said & phrases)


def before_cues(text: str) -> Cues:
    """Cues in the end of the text that runs up to a link."""
    text = text.rstrip(" \t\r\n\xa0(\"'“„«‘[")
    if not text:
        return 0
    last = text[-1]
    if text.endswith(("…", "...", "…]", "...]", "…)", "...)")):
        return _AFTER_STOP | _AFTER_ELLIPSIS
    if last in ".!?。":
        return _AFTER_STOP
    cues = _AFTER_COLON if last in ":：" else _MID_SENTENCE if last.isalnum() else _AFTER_SEPARATOR
    words = _WORD.findall(text.lower())
    for length in (3, 2, 1):
        if group := _LEAD_GROUP.get(" ".join(words[-length:])):
            return cues | _LEADS[group]
    return cues


def after_cues(text: str) -> Cues:
    """Cues in the start of the text that follows a link."""
    text = text.lstrip(" \t\r\n\xa0)\"'”“»’]")
    if not text:
        return 0
    if text[0] in ".!?。":
        return _BEFORE_STOP
    return _BEFORE_WORDS if _WORD.search(text) else _BEFORE_SEPARATOR


def heading_cues(text: str) -> Cues:
    """Cues in the heading over a link's block."""
    words = _WORD.findall(text.lower())
    for phrase in (words, words[:2], words[:1], words[-1:]):
        if group := _LEAD_GROUP.get(" ".join(phrase)):
            return _HEADINGS[group]
    return 0
