"""Options that several commands share."""

from argparse import ArgumentParser


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def add_force(parser: ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace output of another input")


def add_labeller(parser: ArgumentParser) -> None:
    parser.add_argument("--rules", metavar="FILE", help="your own rules, in TOML")
    parser.add_argument("--weights", metavar="FILE", help="weights that `refit` wrote")


def add_layout(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--columns",
        metavar="NAMES",
        help="what the columns of an edge list hold, such as source,role,target (- skips one)",
    )
    parser.add_argument("--separator", metavar="CHAR", help="a character, 'tab' or 'space'")
