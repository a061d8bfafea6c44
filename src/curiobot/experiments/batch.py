"""The engine of sweeps and studies: many independent jobs, on all cores or on a Dask cluster."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.util import find_spec
from typing import Any, NamedTuple

from joblib import Parallel, cpu_count, delayed
from rich.console import Console
from rich.progress import track

from curiobot.core.errors import InputError, RunError
from curiobot.core.system.memory import collect_rarely

Work = Callable[..., Any]
Arguments = tuple[Any, ...]
CONNECT_TIMEOUT = 10  # s
_client: ContextVar[Any] = ContextVar("client", default=None)


class Finished(NamedTuple):
    job: int  # its place in the list
    result: Any = None
    error: str = ""


@contextmanager
def on_cluster(scheduler: str | None) -> Iterator[None]:
    """Within the block, batches go to this Dask scheduler, if there is one."""
    if scheduler is None:
        yield
        return
    if find_spec("distributed") is None:
        raise RunError("--scheduler needs Dask: pip install '.[cluster]' in curiobot's folder")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except ValueError as error:
        raise InputError(f"{scheduler!r:.80} is not a scheduler's address: {error}") from None
    except OSError as error:
        raise RunError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    token = _client.set(client)
    try:
        yield
    finally:
        _client.reset(token)
        client.close()


def run_batch(work: Work, jobs: Sequence[Arguments], label: str = "Runs") -> Iterator[Finished]:
    """`work(*job)` for each job, as each finishes. One that fails or dies stops no other.

    LOKY_MAX_CPU_COUNT limits the local cores that it takes.
    """
    client = _client.get()
    finished = _remote(client, work, jobs) if client else _local(work, jobs)
    yield from track(finished, label, total=len(jobs), console=Console(stderr=True))


def _attempt(work: Work, index: int, job: Arguments) -> Finished:
    collect_rarely()
    try:
        return Finished(index, work(*job))
    except Exception as error:
        return Finished(index, error=f"{type(error).__name__}: {error}")


def _end_with(parent: int) -> None:
    """In a worker. The pool would let it work on, and then idle for minutes, after a kill -9."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _local(work: Work, jobs: Sequence[Arguments]) -> Iterator[Finished]:
    """A dead worker takes the whole pool with it, so the jobs that were out then run singly."""
    left, cores, suspects = dict(enumerate(jobs)), cpu_count(), 0
    while left:
        turn = list(left)[:1] if suspects else list(left)
        # With n_jobs=1 joblib would work in this process, and die with the job.
        ahead = 2 * cores if cores > 1 else 1
        pool = Parallel(
            max(cores, 2),
            return_as="generator_unordered",
            batch_size=1,
            pre_dispatch=ahead,
            max_nbytes=None,  # so it keeps no arrays in shared memory
            initializer=_end_with,
            initargs=(os.getpid(),),
        )
        try:
            for finished in pool(delayed(_attempt)(work, i, jobs[i]) for i in turn):
                del left[finished.job]
                yield finished
        except BrokenExecutor:
            if not suspects:
                suspects = ahead
                continue
            del left[turn[0]]
            yield Finished(turn[0], error="its worker process died")
        suspects = max(suspects - 1, 0)


def _remote(client: Any, work: Work, jobs: Sequence[Arguments]) -> Iterator[Finished]:
    """Dask itself gives a lost worker's jobs to the others."""
    from distributed import KilledWorker, as_completed

    futures = {client.submit(_attempt, work, *job, pure=False): job[0] for job in enumerate(jobs)}
    for future in as_completed(futures, loop=client.loop):
        try:
            yield future.result()
        except KilledWorker:
            yield Finished(futures[future], error="every worker that took it died")
        except Exception as error:  # jobs catch their own errors, so this is the cluster's
            raise RunError(f"the cluster failed: {error}") from None
        future.release()
