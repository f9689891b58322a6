import asyncio
import multiprocessing

import pytest

from crawler.workers import WorkerKilled, labelling_workers
from dataset.labelling.labeller import Labeller
from dataset.pages.capture import Capture
from dataset.visit import visit
from tests.support import menu, prose

CAPTURES = [
    Capture(
        f"https://a.example/{size}",
        body=(menu(*range(size)) + prose("/x")).encode(),
        content_type="text/html",
    )
    for size in (1, 9_000, 2, 5_000, 3)
]


def test_workers_give_what_this_process_gives_and_a_killed_one_is_an_error():
    labeller, others = Labeller.load(), set(multiprocessing.active_children())

    async def label(workers):
        await workers.connect()
        visits = await asyncio.gather(*map(workers.label, CAPTURES))
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        with pytest.raises(WorkerKilled):
            await workers.label(CAPTURES[1])
        return visits

    with labelling_workers(2, labeller) as workers:
        assert asyncio.run(label(workers)) == [visit(capture, labeller) for capture in CAPTURES]
