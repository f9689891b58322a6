"""The crawl's options, declared once for ``scrapy crawl walker -a`` and ``linkroles crawl``."""

# ruff: noqa: RUF009  (`_option` returns a dataclass field)

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from datetime import date as Date
from difflib import get_close_matches
from typing import Any, Self

import click

from dataset.commands.options import COUNT, LOCATION, WHOLE, ListOption
from dataset.common.errors import InputError
from dataset.roles import PerRole, parse_per_role
from dataset.walk import WalkPolicy

DEFAULT_SEED = "https://stackoverflow.com/questions/231767/what-does-the-yield-keyword-do-in-python"
_POLICY = WalkPolicy()


def _pattern(text: str) -> re.Pattern[str] | None:
    try:
        return re.compile(text) if text else None
    except re.error as error:
        raise click.BadParameter(f"{text} is not a regular expression: {error}.") from None


def _chance(text: str) -> float:
    if not re.fullmatch(r"0|0?\.\d+", str(text)):
        raise click.BadParameter(f"{text} is not a chance from 0 to below 1.")
    return float(text)


def _day(text: str) -> Date:
    try:
        return Date.fromisoformat(text)
    except ValueError:
        raise click.BadParameter(f"{text} is not a date in the form YYYY-MM-DD.") from None


def _header(text: str) -> str:
    if not re.fullmatch(r"[\w-]+:[^\r\n]*", text):
        raise click.BadParameter("a header has the form 'Name: value'.")
    return text


def _one_of(*choices: str) -> click.Choice[str]:
    return click.Choice(choices, case_sensitive=False)


def _option(default: Any, kind: Any, metavar: str | None, help: str, **more: Any) -> Any:
    return field(default=default, metadata={"type": kind, "metavar": metavar, "help": help, **more})


def _switch(default: bool, help: str) -> Any:
    return _option(default, click.BOOL, None, help, is_flag=True)


@dataclass(frozen=True)
class Options:
    """What to crawl, how to walk it and where to put it."""

    seed: tuple[str, ...] = _option((), str, "URL", "Where walks start.", cls=ListOption)
    seeds: str = _option("", LOCATION, "FILE", "A file with a seed on each line.")
    out: str = _option("data/crawl", LOCATION, "DIR", "The crawl's folder.")
    pages: int = _option(1000, COUNT, "N", "How many pages to read.")
    scope: str = _option(
        "site", _one_of("host", "site", "web"), None, "Keep to the seeds' hosts or sites, or not."
    )
    include: re.Pattern[str] | None = _option(None, _pattern, "REGEX", "Fetch only these URLs.")
    exclude: re.Pattern[str] | None = _option(None, _pattern, "REGEX", "Fetch none of these URLs.")
    bias: str = _option(
        ",".join(f"{weight:g}" for weight in _POLICY.weights), str, "N,S,A", "Each role's weight."
    )
    restart: float = _option(_POLICY.restart, _chance, "P", "The chance of restarting at a step.")
    patience: int = _option(30, COUNT, "N", "Steps without a new page before a walker jumps.")
    walkers: int = _option(8, COUNT, "N", "How many walkers may wait on one host at delay 0.")
    rng: int = _option(0, WHOLE, "N", "The random seed.")
    check_files: bool = _switch(False, "Ask for the status of linked files, without their bodies.")
    render: str = _option(
        "auto", _one_of("auto", "always", "never"), None, "When to run scripts in a browser."
    )
    browser: str = _option("", LOCATION, "FILE", "The Chromium or Chrome to render with.")
    archive: str = _option(
        "", LOCATION, "FILE|URL", "Walk an archive, a folder of them or a replay service."
    )
    date: Date | None = _option(None, _day, "YYYY-MM-DD", "The day that a replay service shows.")
    header: tuple[str, ...] = _option(
        (), _header, "'NAME: VALUE'", "A header for the seeds' origins alone.", multiple=True
    )
    nofollow: str = _option(
        "obey", _one_of("obey", "ignore"), None, "Ignore robots meta tags, on a site of your own."
    )
    keep: bool = _switch(True, "Keep the pages as WARC files.")
    rules: str = _option("", LOCATION, "FILE", "Your own rules, in TOML.")
    weights: str = _option("", LOCATION, "FILE", "Labeller weights that `refit` wrote.")
    force: bool = _switch(False, "Replace the crawl in the folder.")
    json: bool = _switch(False, "Print the summary as JSON.")

    def __post_init__(self) -> None:
        parse_per_role(self.bias, "bias")
        if re.fullmatch(r"[\d. ]+(,[\d. ]+){2}", self.weights):
            raise InputError(f"weights names a file. For the roles' weights: bias={self.weights}")
        if self.date and not self.replays:
            raise InputError("date needs a replay service. Give its URL as archive.")
        if self.replays and not (self.seed or self.seeds):
            raise InputError("A replay service needs a seed: the address of the site to walk.")

    @property
    def policy(self) -> WalkPolicy:
        """How a walker chooses its steps."""
        weights: PerRole = parse_per_role(self.bias, "bias")
        return WalkPolicy(weights, self.restart)

    @property
    def replays(self) -> bool:
        """Whether ``archive`` names a replay service, not a file."""
        return self.archive.lower().startswith(("http://", "https://"))

    @classmethod
    def of(cls, chosen: Mapping[str, Any]) -> Self:
        """From the values that click gives for ``OPTIONS``."""
        for name in ("seed", "seeds", "out", "archive"):
            if chosen.get(name) not in (None, ()) and not "".join(chosen[name]).strip():
                raise InputError(f"{name} is empty. Give it a value, or leave it out.")
        given = {name: value for name, value in chosen.items() if value is not None}
        given["seed"] = tuple(" ".join(given.get("seed", ())).split())
        return cls(**given)

    @classmethod
    def parse(cls, arguments: Mapping[str, object]) -> Self:
        """From a spider's arguments, which are text. Headers go on lines of their own."""
        chosen: dict[str, Any] = {}
        for written, value in arguments.items():
            if not (option := OPTIONS.get(name := written.replace("-", "_"))):
                raise _no_such_option(name)
            convert: Callable[[str], Any] = option.type
            try:
                lines = str(value).splitlines() or [""]
                chosen[name] = (
                    tuple(map(convert, lines)) if option.multiple else convert(str(value))
                )
            except click.BadParameter as error:
                raise InputError(f"{name}: {error.message}") from None
        return cls.of(chosen)


def _declare(name: str, default: Any, cls: type[click.Option] = click.Option, **more: Any) -> Any:
    flag = f"--{name.replace('_', '-')}"
    names = f"{flag}/--no-{flag[2:]}" if default is True else flag
    return cls([names], default=None if default in ("", ()) else default, **more)


OPTIONS: dict[str, click.Option] = {
    one.name: _declare(one.name, one.default, **one.metadata) for one in fields(Options)
}
"""The same options, for a click command."""


def _no_such_option(name: str) -> InputError:
    near = get_close_matches(name, OPTIONS, 1)
    hint = f"Did you mean {near[0]}?" if near else f"The options are {', '.join(OPTIONS)}."
    if name == "delay":
        hint = "Set the delay with -s DOWNLOAD_DELAY=SECONDS."
    return InputError(f"There is no option {name!r}. {hint}")
