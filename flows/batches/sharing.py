"""Several videos at once: how many this machine takes, and the threads that see them through."""

import os
import shutil
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from multiprocessing.pool import ThreadPool
from pathlib import Path
from queue import LifoQueue

import psutil

from ...schemas.progress import listener
from ...schemas.threads import thread_count
from ..cluster import Cluster
from ..results import note_listener, stage_listener
from ..worker import Worker, own_worker
from .items import Item
from .request import Batch

BYTES_PER_JOB = 2e9
JOBS_WITH_GPU = 3
"""Each keeps its own copy of the models there."""
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def run_all(
    items: list[Item], videos: list[Path], batch: Batch, cluster: Cluster | None
) -> Generator[None, None, None]:
    """Yields as each ends."""
    # Rig by rig, as one video's runs would wait for each other's steps.
    by_rig, context = sorted(items, key=lambda item: batch.rigs.index(item.job.rig)), copy_context()
    if cluster:
        # One more than the workers can take, so that the next is decoded meanwhile. Ctrl-C does not wait for this pool.
        with ThreadPool(cluster.slots + 1) as threads:
            yield from threads.imap_unordered(lambda item: context.copy().run(_run, item, videos, cluster), by_rig)
    elif (jobs := min(len({item.job.video for item in items}), batch.jobs or most_jobs(batch))) > 1:
        yield from _on_workers(by_rig, videos, jobs)
    else:
        yield from (item.run(videos, None) for item in items)


def most_jobs(batch: Batch) -> int:
    """One for each core, as far as the memory goes. Nothing is known of what a user's own stage needs."""
    if any(dict(batch.settings.replace).values()) or batch.settings.views.diffusion:
        return 1
    memory = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # no container, or no limit
        memory = min(memory, int(CONTAINER_LIMIT.read_text()))
    has_gpu = os.environ.get("ROTORIG_DEVICE") != "cpu" and shutil.which("nvidia-smi")
    return max(1, min(thread_count(), int(memory / BYTES_PER_JOB), JOBS_WITH_GPU if has_gpu else thread_count()))


def _on_workers(items: list[Item], videos: list[Path], jobs: int) -> Iterator[None]:
    # Twice its share of the cores, so that each takes up what the others leave, as they do when the batch ends.
    workers = [Worker(min(thread_count(), 2 * -(-thread_count() // jobs))) for _ in range(jobs)]
    idle: LifoQueue[Worker] = LifoQueue()
    for worker in workers:
        idle.put(worker)

    def run(item: Item) -> None:
        own_worker.set(worker := idle.get())
        try:
            _run(item, videos, None)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(jobs)
    try:
        for future in as_completed([threads.submit(copy_context().run, run, item) for item in items]):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.stop()
        threads.shutdown()
        for worker in workers:
            worker.close()


def _run(item: Item, videos: list[Path], cluster: Cluster | None) -> None:
    """In a context of its own, in which all that it tells begins with its name."""
    name, progress, stage, note = item.entry.output, listener.get(), stage_listener.get(), note_listener.get()
    listener.set(lambda label, done, total: progress(f"{name}: {label}", done, total))
    stage_listener.set(lambda ran: stage(replace(ran, name=f"{name}: {ran.name}")))
    note_listener.set(lambda line: note(line if line.endswith(name) else f"{name}: {line}"))
    item.run(videos, cluster)
