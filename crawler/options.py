"""The crawl's options, the same for ``scrapy crawl walker -a`` and ``python -m crawler``."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple, Self

from dataset.common.errors import InputError
from dataset.roles import parse_per_role
from dataset.walk import WalkPolicy

DEFAULT_SEED = "https://stackoverflow.com/questions/231767/what-does-the-yield-keyword-do-in-python"
_POLICY = WalkPolicy()
_YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")


class Option(NamedTuple):
    metavar: str
    """Empty for a switch."""
    default: str
    help: str


OPTIONS = {
    "seed": Option("URL", "", "where walks start, several separated by spaces"),
    "seeds": Option("FILE", "", "a file with a seed on each line"),
    "out": Option("DIR", "data/crawl", "the crawl's folder"),
    "pages": Option("N", "1000", "how many pages to read"),
    "scope": Option("site|web", "site", "stay on the seeds' sites, or follow links anywhere"),
    "include": Option("REGEX", "", "fetch only URLs that match"),
    "exclude": Option("REGEX", "", "fetch no URL that matches"),
    "bias": Option("N,S,A", ",".join(f"{w:g}" for w in _POLICY.weights), "each role's weight"),
    "restart": Option("P", str(_POLICY.restart), "the chance of restarting at each step"),
    "patience": Option("N", "30", "steps without a new page before a walker jumps to one"),
    "walkers": Option("N", "8", "how many walkers may wait on one host"),
    "rng": Option("N", "0", "the random seed"),
    "archive": Option("FILE", "", "walk an archive, or a folder of them, without the network"),
    "keep": Option("", "0", "keep the pages as WARC files"),
    "nofollow": Option("obey|ignore", "obey", "ignore robots meta tags, on a site of your own"),
    "rules": Option("FILE", "", "your own labelling rules, in TOML"),
    "weights": Option("FILE", "", "labeller weights that `dataset refit` wrote"),
    "force": Option("", "0", "replace the crawl in the folder"),
    "json": Option("", "0", "print the summary as JSON"),
}


@dataclass(frozen=True)
class Options:
    seed: str
    seeds: str
    out: str
    pages: int
    scope: str
    include: re.Pattern[str] | None
    exclude: re.Pattern[str] | None
    policy: WalkPolicy
    patience: int
    walkers: int
    rng: int
    archive: str
    keep: bool
    nofollow: str
    rules: str
    weights: str
    force: bool
    json: bool

    @classmethod
    def parse(cls, given: Mapping[str, object]) -> Self:
        for name in given.keys() - OPTIONS.keys():
            near = get_close_matches(name, OPTIONS, 1)
            hint = f"Did you mean {near[0]}?" if near else f"The options are {', '.join(OPTIONS)}."
            if name == "delay":
                hint = "Set the delay with -s DOWNLOAD_DELAY=SECONDS."
            raise InputError(f"There is no option {name!r}. {hint}")
        for name in ("seed", "seeds", "out", "archive"):
            if name in given and not str(given[name]).strip():
                raise InputError(f"{name} is empty. Give it a value, or leave it out.")
        text = {name: str(given.get(name, option.default)) for name, option in OPTIONS.items()}

        def number(name: str, least: int) -> int:
            if not text[name].isdecimal() or int(text[name]) < least:
                raise InputError(f"{name} takes a whole number from {least}, not {text[name]!r}.")
            return int(text[name])

        def choice(name: str, *choices: str) -> str:
            if text[name].lower() not in choices:
                raise InputError(f"{name} is one of {', '.join(choices)}, not {text[name]!r}.")
            return text[name].lower()

        def pattern(name: str) -> re.Pattern[str] | None:
            try:
                return re.compile(text[name]) if text[name] else None
            except re.error as error:
                raise InputError(f"{name} is not a regular expression: {error}.") from None

        if not re.fullmatch(r"0|0?\.\d+", text["restart"]):
            raise InputError(f"restart takes a chance from 0 to below 1, not {text['restart']!r}.")
        if re.fullmatch(r"[\d. ]+(,[\d. ]+){2}", text["weights"]):
            raise InputError(
                f"weights names a file. For the roles' weights: bias={text['weights']}"
            )
        return cls(
            seed=text["seed"],
            seeds=text["seeds"],
            out=text["out"],
            pages=number("pages", 1),
            scope=choice("scope", "site", "web"),
            include=pattern("include"),
            exclude=pattern("exclude"),
            policy=WalkPolicy(parse_per_role(text["bias"], "bias"), float(text["restart"])),
            patience=number("patience", 1),
            walkers=number("walkers", 1),
            rng=number("rng", 0),
            archive=text["archive"],
            keep=choice("keep", *_NO, *_YES) in _YES,
            nofollow=choice("nofollow", "obey", "ignore"),
            rules=text["rules"],
            weights=text["weights"],
            force=choice("force", *_NO, *_YES) in _YES,
            json=choice("json", *_NO, *_YES) in _YES,
        )
