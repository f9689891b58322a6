"""``python -m dataset COMMAND``"""

import sys
from importlib import import_module

from dataset.common import console

COMMANDS = {
    "ingest": "label the links of web archives or saved pages",
    "build": "turn a crawl into graphs",
    "score": "compare a crawl's roles with a label file",
    "explain": "say why each link of a saved page has its role",
    "refit": "fit the labeller's weights to labelled links",
    "rank": "rank pages by PageRank and HITS, with a weight per role",
    "export": "write edges for spreadsheets, Gephi, PyKEEN or OpenKE",
    "report": "write a report that opens in a browser",
}


def main(arguments: list[str]) -> None:
    parser = console.Parser(prog="python -m dataset")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        subparser = commands.add_parser(name, help=purpose, description=purpose)
        if arguments[:1] == [name]:  # only the chosen command pays for its imports
            command = import_module(f"dataset.commands.{name}")
            command.configure(subparser)
            subparser.set_defaults(command=command)
    args = parser.parse_args(arguments)
    args.command.run(args)


if __name__ == "__main__":
    console.run(lambda: main(sys.argv[1:]))
