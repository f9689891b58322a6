"""``python -m dataset COMMAND``"""

from dataset.commands import COMMANDS
from dataset.commands.main import LazyGroup
from dataset.commands.process import run

group = LazyGroup(lambda: COMMANDS)

if __name__ == "__main__":
    run(group)
