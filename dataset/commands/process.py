"""A command as a whole process: its settings, its failures and its exit status."""

import atexit
import ctypes
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from dataset.common.console import note, printable
from dataset.common.errors import CrawlChanged, InputError

_REREADS = 5
_ALLOCATIONS_PER_COLLECTION = 30_000  # imports and labelling make many objects, and few cycles
_M_ARENA_MAX = -8  # from glibc's malloc.h
_MEMORY = "There is not enough memory. Free some, raise the limit, or give a smaller input."
# Under a memory limit, torch, DuckDB, threads and the loader each fail in their own words.
_OUT_OF_MEMORY = ("allocate", "out of memory", "bad_alloc", "new thread", "map segment")


def run(command: click.Command, arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command, by default on ``sys.argv``, and end any failure with a message."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    atexit.register(gc.freeze)  # the last garbage collection takes half a second with torch loaded
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    # NumPy's products are small here, and its idle threads would spin on the workers' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _reserve_little_address_space()
    try:
        status = _invoke(command, arguments)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = 2
    except click.UsageError as error:
        where = error.ctx.command_path if error.ctx else "linkroles"
        note(f"error: {error.format_message()} (see {where} --help)")
        status = 2
    except (click.Abort, KeyboardInterrupt):
        note("Stopped. Run the same command again to finish.")
        status = 130
    except BrokenPipeError:  # as under `| head`; Python would complain again when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 141
    except Exception as error:
        sys.exit(f"error: {printable(describe(error))}")
    sys.exit(status)


def describe(error: Exception) -> str:
    """The cause of a failure and its remedy. With ``LINKROLES_TRACEBACK`` set, raises our bugs."""
    text = str(error)
    if isinstance(error, InputError):
        return text
    if isinstance(error, MemoryError) or any(sign in text.lower() for sign in _OUT_OF_MEMORY):
        return _MEMORY
    if isinstance(error, OSError):
        return f"{text}\nCheck the path, its permissions and free space."
    if os.environ.get("LINKROLES_TRACEBACK"):
        raise error
    return (
        f"linkroles failed unexpectedly ({type(error).__name__}: {' '.join(text.split())[:300]}).\n"
        "To see where, for a bug report, run it again with LINKROLES_TRACEBACK=1."
    )


def _invoke(command: click.Command, arguments: Sequence[str] | None) -> int:
    """Outputs appear whole or not at all, so a command whose crawl changed can start again."""
    for _ in range(_REREADS):
        try:
            return int(command.main(arguments, standalone_mode=False) or 0)
        except CrawlChanged:
            note("The crawl has just changed; reading it again.")
    return int(command.main(arguments, standalone_mode=False) or 0)


def _reserve_little_address_space() -> None:
    """Under ``ulimit -v`` or ``-d``, the allocators' large reservations would count as used."""
    if sys.platform != "linux":
        return
    import resource

    limits = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    if any(limit != resource.RLIM_INFINITY for limit in limits):
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        os.environ.setdefault("MALLOC_ARENA_MAX", "2")  # for the workers
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)
