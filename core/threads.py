"""Run numpy and scipy work on threads, in order and within bounded memory."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from .progress import Progress

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# Each thread holds a block of pairs, so the cap also bounds memory.
THREADS = min(os.cpu_count() or 1, 8)


def map_on_threads(
    job: Callable[[Item], Answer], items: Sequence[Item], progress: Progress
) -> Iterator[Answer]:
    """`job` of each item, in order. Few jobs run ahead, so Cancel is quick and answers do not pile up."""
    with ThreadPoolExecutor(THREADS) as pool:
        running: deque[Future[Answer]] = deque(pool.submit(job, item) for item in items[: THREADS + 1])
        try:
            for done in range(len(items)):
                progress.report(done / len(items))
                answer = running.popleft().result()
                if done + THREADS + 1 < len(items):
                    running.append(pool.submit(job, items[done + THREADS + 1]))
                yield answer
        finally:
            for future in running:
                future.cancel()
