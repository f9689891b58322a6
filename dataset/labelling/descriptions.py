"""A plain sentence for every value of the ``rule`` column."""

import tomllib
from functools import cache
from importlib.resources import files

from dataset.labelling.cues.registry import SENTENCES

_BY_PREFIX = {
    "user:": "Your own rule {name} gives it this role.",
    "dump-": "The site's data dump holds this link, so its role is known.",
    "reconstructed-": "It stands for a link of the site's template, which its data dump lacks.",
}


def describe(rule: str) -> str:
    """Say what a rule sees in a link. Any name gets an answer, since users may write rules."""
    if sentence := _sentences().get(rule):
        return sentence
    for prefix, sentence in _BY_PREFIX.items():
        if rule.startswith(prefix):
            return sentence.format(name=repr(rule.removeprefix(prefix)))
    return f"It meets the rule {rule!r} of the weights that labelled it."


@cache
def _sentences() -> dict[str, str]:
    text = files(__package__).joinpath("descriptions.toml").read_text("utf-8")
    return SENTENCES | tomllib.loads(text)
