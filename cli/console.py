"""What the commands print: results on standard output; progress, warnings and errors on standard error."""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TextIO

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from ..flows.results import Result, note_listener, stage_listener
from ..flows.text import plain
from ..schemas.pairs import Pair
from ..schemas.progress import listener
from ..schemas.run import StageRun


def say(text: str, stream: TextIO | None = None) -> None:
    print(plain(text) + "\n", end="", file=stream or sys.stdout, flush=True)  # In one piece, as threads may share it.


def show_pairs(pairs: Sequence[Pair]) -> None:
    width = max(len(pair.source) for pair in pairs) if pairs else 0
    for pair in pairs:
        say(f"{pair.source:<{width}} -> {pair.target}")


def show_result(result: Result) -> None:
    show_pairs(result.pairs)
    for path in filter(None, (result.output, result.preview, result.page)):
        say(f"wrote {path}")
    say(f"the run is remembered as {result.run.name}", sys.stderr)
    for doubt in result.run.doubts:
        say(f"warning: {doubt}", sys.stderr)


class Lines:
    """Progress for a log: a line only after a long silence."""

    def __init__(self, seconds: float = 15, clock: Callable[[], float] = time.monotonic) -> None:
        self.seconds, self.clock, self.last = seconds, clock, clock()

    def advance(self, label: str, done: int, total: int) -> None:
        if done < total and self.clock() - self.last >= self.seconds:
            self.last = self.clock()
            say(f"  {label}: {done}/{total}", sys.stderr)

    def end_stage(self, run: StageRun) -> None:
        self.last = self.clock()
        say(_stage_line(run), sys.stderr)


class Bars:
    """Progress for a terminal: a bar for each loop that is under way."""

    def __init__(self, progress: Progress) -> None:
        self.progress, self.lock = progress, threading.Lock()
        self.bars: dict[str, TaskID] = {}

    def advance(self, label: str, done: int, total: int) -> None:
        with self.lock:
            if label not in self.bars:
                self.bars[label] = self.progress.add_task(plain(label), total=total)
            self.progress.update(self.bars[label], completed=done, total=total)
            if done >= total:
                self.progress.remove_task(self.bars.pop(label))

    def end_stage(self, run: StageRun) -> None:
        with self.lock:
            while self.bars:  # Loops that were left early. Those of another video come back as they advance.
                self.progress.remove_task(self.bars.popitem()[1])
        self.progress.console.out(_stage_line(run), highlight=False)


@contextmanager
def show_progress() -> Iterator[None]:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    live = console.is_interactive
    progress = Progress(*columns, console=console, transient=True, refresh_per_second=4, redirect_stdout=False)
    display = Bars(progress) if live else Lines()
    write = partial(progress.console.out, highlight=False) if live else partial(say, stream=sys.stderr)
    loops, stages = listener.set(display.advance), stage_listener.set(display.end_stage)
    notes = note_listener.set(lambda line: write(plain(line)))
    try:
        if live:
            progress.start()
        yield
    finally:
        if live:
            progress.stop()
        listener.reset(loops)
        stage_listener.reset(stages)
        note_listener.reset(notes)


def _stage_line(run: StageRun) -> str:
    return f"{run.name:<11} {'cached' if run.cached else f'{run.seconds:.1f} s'}"
