"""Options that several commands share, and the kinds of value that options take."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

_Function = TypeVar("_Function", bound=Callable[..., Any])

CONTEXT = {"help_option_names": ["-h", "--help"], "max_content_width": 100, "show_default": True}


class Command(click.Command):
    """A command whose repeatable long options also take a list, as in ``--labels *.csv``."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["context_settings"] = CONTEXT
        super().__init__(*args, **kwargs)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Repeat such an option before each of its further values, as click expects."""
        repeatable = {param.opts[0] for param in self.params if isinstance(param, ListOption)}
        spelled_out, option = list[str](), None
        for word in args:
            if word.startswith("-"):
                option = word if word in repeatable else None
            elif option and spelled_out[-1] != option:
                spelled_out.append(option)
            spelled_out.append(word)
        return super().parse_args(ctx, spelled_out)


class ListOption(click.Option):
    """An option of a ``Command`` that takes one value or more."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["multiple"] = True
        super().__init__(*args, **kwargs)


class _AboveZero(click.ParamType[float]):
    name = "number"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        number = float(click.FLOAT.convert(value, param, ctx))
        if not 0 < number < math.inf:  # click's own range lets nan through
            self.fail(f"{value} is not a number above 0.", param, ctx)
        return number


class _Whole(click.ParamType[int]):
    name = "whole number"

    def __init__(self, least: int) -> None:
        self.least = least

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        if not (str(value).isdecimal() and len(str(value)) <= 18 and int(value) >= self.least):
            self.fail(f"{value} is not a whole number from {self.least}.", param, ctx)
        return int(value)


ABOVE_ZERO = _AboveZero()
COUNT = _Whole(1)
WHOLE = _Whole(0)
PATH = click.Path(path_type=Path, readable=False)
LOCATION = click.Path(readable=False)
"""A path or a URI, left as text."""


def together(*options: Callable[[Any], Any]) -> Callable[[_Function], _Function]:
    """Several options as one decorator."""

    def decorate(function: _Function) -> _Function:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


as_json = click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
force = click.option(
    "--force", is_flag=True, help="Replace earlier output of another input or other settings."
)
labeller = together(
    click.option("--rules", type=LOCATION, metavar="FILE", help="Your own rules, in TOML."),
    click.option("--weights", type=LOCATION, metavar="FILE", help="Weights that `refit` wrote."),
)
layout = together(
    click.option(
        "--columns",
        metavar="NAMES",
        help="What an edge list's columns hold, such as source,role,target; - skips one.",
    ),
    click.option("--separator", metavar="CHAR", help="A character, 'tab' or 'space'."),
)
