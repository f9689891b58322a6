"""The questions, answers and people of a made-up site about bread, the same on every run."""

from dataclasses import dataclass
from random import Random

TAGS = ("sourdough", "rye", "starter", "oven", "crust", "flour", "shaping", "proofing", "email")
USERS = 30
_QUESTIONS = 140
_LOAVES = ("rye loaf", "baguette", "focaccia", "brioche", "ciabatta", "bagel", "tin loaf")
_FAULTS = (
    "collapse in the oven",
    "turn out dense",
    "split along the side",
    "stay pale",
    "taste too sour",
    "stick to the basket",
    "go stale in a day",
    "spread flat",
    "have a gummy crumb",
    "burn underneath",
)
_OPENINGS = ("Why does my {} {}?", "How do I keep a {} from starting to {}?")
_SENTENCES = (
    "The dough rested overnight in a cold kitchen and had barely doubled by the morning.",
    "Weigh the water instead of measuring it, since a few grams change how the dough handles.",
    "Steam during the first ten minutes lets the crust stretch before it sets.",
    "A young starter raises bread slowly, so judge by the volume and not by the clock.",
    "Wholemeal flour drinks more than white and needs a longer rest before shaping.",
    "Let the loaf cool completely, because the crumb goes on setting for an hour or two.",
)
_CITATIONS = (
    "The same thing came up in {}, and the advice there worked for me.",
    "Before changing the recipe, read {} for the reasons behind it.",
    "This is explained well in {}, which also has measurements.",
)
_OUTSIDE = (
    ("https://flour-lab.example/guides/{}", "the millers' guide to {}"),
    ("https://bread-science.example/articles/{}", "an article on {}"),
    ("https://oven-notes.example/{}.html", "these notes about {}"),
)


@dataclass(frozen=True)
class Post:
    """A question's text, or an answer."""

    number: int
    author: int
    votes: int
    opening: str
    citation: tuple[str, str, str, str] | None
    """The words before a link, its address, its text, and the words after it."""


@dataclass(frozen=True)
class Question:
    """A question, with its own post first."""

    number: int
    title: str
    tags: list[str]
    posts: list[Post]
    related: list[int]

    @property
    def path(self) -> str:
        return _path(self.number)


def _title(number: int) -> str:
    rest, loaf = divmod(number, len(_LOAVES))
    opening, fault = divmod(rest, len(_FAULTS))
    return _OPENINGS[opening].format(_LOAVES[loaf], _FAULTS[fault])


def _path(number: int) -> str:
    return f"/questions/{number}/{_title(number).lower().rstrip('?').replace(' ', '-')}"


def questions() -> list[Question]:
    rng = Random(0)

    def post(number: int, question: int) -> Post:
        before, after = rng.choice(_CITATIONS).split("{}")
        cited = int(_QUESTIONS * rng.random() ** 3)  # a few answers are cited far more than most
        address, text = (
            part.format(tag) for tag in [rng.choice(TAGS)] for part in rng.choice(_OUTSIDE)
        )
        if rng.random() < 0.6 and cited != question:
            address, text = _path(cited), _title(cited)
        citation = (before, address, text, after) if rng.random() < 0.7 else None
        opening = " ".join(rng.sample(_SENTENCES, 2))
        return Post(number, rng.randrange(USERS), rng.randrange(40), opening, citation)

    return [
        Question(
            number,
            _title(number),
            rng.sample(TAGS, 2),
            [post(10 * number + index, number) for index in range(rng.randint(2, 4))],
            rng.sample(range(_QUESTIONS), 4),
        )
        for number in range(_QUESTIONS)
    ]
