"""rotorig workspace list, rotorig workspace prune"""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated

from cyclopts import App, Parameter
from rich.filesize import decimal

from ..schemas.errors import InputError
from .console import say
from .options import SEVERAL

DEFAULT_WORKSPACE = ".rotorig"
workspace_app = App(name="workspace", help="See what the workspace holds, and free its room.")


@workspace_app.command(name="list")
def list_workspace(*, workspace: str = DEFAULT_WORKSPACE) -> None:
    """List the remembered runs and the artifacts, with their sizes.

    Parameters
    ----------
    workspace
        A folder, or s3://bucket/prefix.
    """
    from ..storage import Workspace
    from ..storage.pruning import keys_of, take_stock
    from ..storage.records import start_of

    store = Workspace(workspace)
    stock, runs = take_stock(store), store.runs()
    if runs:
        rows = [(f"{start_of(run):%Y-%m-%d %H:%M}", decimal(stock.size(keys_of([run]))), run.name) for run in runs]
        _show_table([("started", "size", "run"), *rows])
    if stock.artifacts:
        users = {key: [run.name for run in runs if key in keys_of([run])] for key in stock.artifacts}
        largest_first = sorted(stock.artifacts, key=lambda key: -stock.size([key]))
        rows = [(key, decimal(stock.size([key])), _some(users[key])) for key in largest_first]
        _show_table([("artifact", "size", "needed by"), *rows])
    leftovers = sum(stock.leftovers.values())
    total, spare = stock.size(stock.artifacts), stock.size(stock.artifacts.keys() - keys_of(runs))
    say(f"{store}: {decimal(total + leftovers)}, of which no remembered run needs {decimal(spare + leftovers)}")


@workspace_app.command(name="prune")
def prune_workspace(
    *,
    workspace: str = DEFAULT_WORKSPACE,
    forget: Annotated[tuple[str, ...], SEVERAL] = (),
    older_than: Annotated[float | None, Parameter(show_default=False)] = None,
    dry_run: Annotated[bool, Parameter(negative=())] = False,
) -> None:
    """Remove the artifacts that no remembered run needs, and what killed runs left behind.

    Parameters
    ----------
    workspace
        A folder, or s3://bucket/prefix.
    forget
        Runs to forget first, by name. Their outputs stay.
    older_than
        Also forget the runs that started more than this many days ago.
    dry_run
        Only say what would go.
    """
    from ..storage import Workspace
    from ..storage.pruning import prune

    if older_than is not None and (math.isnan(older_than) or older_than < 0):
        raise InputError(f"--older-than {older_than:g}: must be a number of days, 0 or more")
    before = None if older_than is None else datetime.now().astimezone() - timedelta(days=min(older_than, 100_000))
    pruned = prune(Workspace(workspace), forget, before, dry_run)
    forgot, removed, freed = (
        ("would forget", "would remove", "would free") if dry_run else ("forgot", "removed", "freed")
    )
    for name in pruned.runs:
        say(f"{forgot} {name}")
    for key, size in pruned.artifacts.items():
        say(f"{removed} {key} ({decimal(size)})")
    if pruned.leftovers:
        say(f"{removed} leftovers ({decimal(pruned.leftovers)})")
    say(f"{freed} {decimal(sum(pruned.artifacts.values()) + pruned.leftovers)}")


def _some(names: Sequence[str]) -> str:
    return f"{names[0]} and {len(names) - 1} more" if len(names) > 2 else ", ".join(names) or "-"


def _show_table(rows: Sequence[tuple[str, str, str]]) -> None:
    """Users' names go in the last column, where their width does not matter."""
    first, second = (max(len(row[column]) for row in rows) for column in (0, 1))
    for label, size, names in rows:
        say(f"{label:<{first}}  {size:>{second}}  {names}")
    say("")
