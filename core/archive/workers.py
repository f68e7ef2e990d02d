"""Where jobs run: one after another in this process, or on a Dask cluster, which also repeats lost ones."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from ..errors import TweetAtlasError
from ..frames import optional
from ..progress import Progress

Answer = TypeVar("Answer")

# Dask has glibc give every freed array back to the system, and numpy then spends its time on page faults.
_WORKER_SETTINGS = {"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}


def run_jobs(
    job: Callable[..., Answer], arguments: Sequence[tuple[Any, ...]], progress: Progress
) -> list[Answer]:
    """`job(*each, progress)` for each of the `arguments`, in order; on the current Dask client, if any."""
    client = current_client()
    if client is None:
        return [
            job(*each, progress.step(done, len(arguments)).quiet()) for done, each in enumerate(arguments)
        ]
    futures = [
        client.submit(_unwatched, job, *each, key=f"{job.__name__}-{uuid4().hex}") for each in arguments
    ]
    return results_of(futures, progress)


def results_of(futures: list[Any], progress: Progress) -> list[Any]:
    """The answers, in order. After a failure or Cancel, the other jobs are withdrawn."""
    distributed, answers = optional("distributed", "dask"), {}
    try:
        for future in distributed.as_completed(futures):
            answers[future.key] = future.result()
            progress.report(len(answers) / len(futures))
    except distributed.KilledWorker as error:
        raise TweetAtlasError(
            "Workers died again and again on one partition, most likely for lack of memory. "
            "Give them more, or lower PARTITION_TWEETS."
        ) from error
    finally:
        for future in futures:
            future.cancel()
    return [answers[future.key] for future in futures]


def _unwatched(job: Callable[..., Answer], *arguments: Any) -> Answer:
    return job(*arguments, Progress().quiet())


def current_client() -> Any:
    if "distributed" in sys.modules:
        with suppress(ValueError):
            return sys.modules["distributed"].get_client()
    return None


@contextmanager
def dask_client(workers: int = 0, scheduler: str = "", memory: str = "auto") -> Iterator[Any]:
    """For the block, a Dask client of the named scheduler or of local workers; None without either."""
    if not (workers or scheduler):
        yield None
        return
    distributed = optional("distributed", "dask")
    if scheduler:
        try:
            client = distributed.Client(scheduler)
        except (OSError, ValueError) as error:
            raise TweetAtlasError(f"No Dask scheduler answers at {scheduler}: {error}") from error
        with client:
            yield client
        return
    # A worker holds one partition at a time. Even without a dashboard, Dask serves a few pages.
    with (
        optional("dask", "dask").config.set(_WORKER_SETTINGS),
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=memory,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.ERROR,
        ) as local,
        distributed.Client(local) as client,
    ):
        yield client


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A name to write to, which becomes `path` in one step, so that a job may be killed or run twice."""
    unfinished = path.with_name(f".{uuid4().hex}{path.suffix}")
    try:
        yield unfinished
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
