"""``linkroles``: every package's commands under one name."""

from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.metadata import entry_points

import click

from dataset.commands.options import CONTEXT
from dataset.commands.process import run

Commands = Mapping[str, tuple[str, str]]
"""Each command's module and summary, by name."""

_DESCRIPTION = "Tell why each hyperlink exists: navigation, suggestion or action."
_COMPLETION = """\b
For completion in bash (or zsh, or fish):
  eval "$(_LINKROLES_COMPLETE=bash_source linkroles)"
"""


class LazyGroup(click.Group):
    """Lists its commands without importing them, and imports the one that is run."""

    def __init__(self, table: Callable[[], Commands], epilog: str = "") -> None:
        super().__init__(help=_DESCRIPTION, epilog=epilog, context_settings=CONTEXT)
        self._table = table

    def list_commands(self, ctx: click.Context) -> list[str]:
        """The names, in the order of the tables."""
        return list(self._table())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Import a command."""
        entry = self._table().get(cmd_name)
        return import_module(entry[0]).command if entry else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the summaries in ``--help``."""
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in self._table().items()])


def registered_commands() -> Commands:
    """The commands of every package that has an entry point in ``linkroles.commands``."""
    points = entry_points(group="linkroles.commands")
    return {name: entry for point in points for name, entry in point.load().items()}


def main() -> None:
    """The console script."""
    group = LazyGroup(registered_commands, _COMPLETION)
    run(click.version_option(package_name="linkroles", prog_name="linkroles")(group))
