"""rotorig batch and rotorig serve"""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from rich.cells import cell_len

from ..flows.batches import Batch, Summary, perform_batch
from ..flows.text import plain
from ..schemas.errors import InputError
from .console import say, show_progress
from .options import DEFAULTS, SettingsOptions
from .run_options import FLAG, HERE, Place

SOME_FAILED = 3


@Parameter(name="*", group="Batch")
@dataclass(frozen=True, kw_only=True)
class BatchOptions:
    format: str = "glb"
    """The outputs' ending."""
    together: Annotated[bool, FLAG] = False
    """Also write one file for each rig with all the clips."""
    settle: float = Batch.settle
    """A video that changes within this many seconds is still being copied, and is left for the next batch."""
    via: Path | None = None
    """A rig that resembles the subjects. It alone is fitted, and its motion is carried to each character."""
    jobs: int | None = None
    """How many videos to work on at once. By default one for each core, as far as the memory goes."""

    def of(self, folder: Path, rigs: tuple[Path, ...], output: Path, place: Place, options: SettingsOptions) -> Batch:
        return Batch(folder, rigs, output, options.load(), place.workspace, place.cluster, **vars(self))


PLAIN = BatchOptions()


def batch(
    folder: Path,
    /,
    *rigs: Path,
    output: Annotated[Path, Parameter(alias="-o")],
    how: BatchOptions = PLAIN,
    place: Place = HERE,
    options: SettingsOptions = DEFAULTS,
) -> int:
    """Animate characters from every video in a folder that is new or changed. The exit code is 3 if any failed.

    Parameters
    ----------
    folder
        The videos, also in folders within it.
    rigs
        One character or several.
    output
        The folder for the results, summary.json and index.html.
    """
    with show_progress():
        summary = perform_batch(how.of(folder, rigs, output, place, options))
    show_summary(summary, output)
    return SOME_FAILED if summary.failed else 0


def serve(
    folder: Path | None = None,
    /,
    *rigs: Path,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    cron: str | None = None,
    file: Path | None = None,
    port: int = 4200,
    how: BatchOptions = PLAIN,
    place: Place = HERE,
    options: SettingsOptions = DEFAULTS,
) -> None:
    """Run a batch on a schedule, with a Prefect server, its UI and a worker, until interrupted.

    Parameters
    ----------
    folder
        The videos. Without it, the deployments in --file are served.
    rigs
        One character or several.
    output
        The folder for the results.
    cron
        When to run, in local time. By default "0 2 * * *", which is each night at two.
    file
        Prefect's deployment file. By default prefect.yaml, unless its settings name code to run.
    port
        Of the server and its UI, on 127.0.0.1.
    """
    from ..flows.batches.serving import DEPLOYMENTS, NIGHTLY, serve_batch, serve_file

    if folder and output:
        serve_batch(how.of(folder, rigs, output, place, options), cron or NIGHTLY, port, say)
    elif folder:
        raise InputError(f"{folder}: name the folder for its results with -o")
    elif output or cron or (how, place, options) != (PLAIN, HERE, DEFAULTS):
        raise InputError(
            f"{file or DEPLOYMENTS}: it holds the batch's options; to give them here, name the videos and the rig too"
        )
    else:
        serve_file(file, port, say)


def show_summary(summary: Summary, output: Path) -> None:
    rows = [("video", "result", "confidence", "seconds", "output or cause")]
    for entry in (*summary.videos, *summary.together):
        figures = ("" if entry.confidence is None else f"{entry.confidence:.2f}", f"{entry.seconds:.0f}")
        rows.append((plain(entry.video), entry.status, *figures, entry.error or entry.output))
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for *cells, last in rows if summary.videos else ():
        say(
            "".join(cell + " " * (width + 2 - cell_len(cell)) for cell, width in zip(cells, widths, strict=False))
            + last
        )
    if not summary.videos:
        say(f"warning: {summary.folder} holds no videos", sys.stderr)
    for entry in (entry for entry in summary.videos if entry.edited):
        say(f"warning: {output / entry.output} was edited or damaged; delete it to have it written again", sys.stderr)
    say(summary.tally())
    say(f"wrote {output / 'summary.json'} and {output / 'index.html'}")
