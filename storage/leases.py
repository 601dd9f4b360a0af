"""Keeps pruning and runs apart. Each first shows its own lease and then looks for the other's, so one always sees."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from secrets import token_hex

from ..schemas.errors import InputError
from .shelf import Shelf

LEASES = "leases"


@contextmanager
def using(shelf: Shelf, purpose: str) -> Iterator[None]:
    """Waits for any pruning to end, and then keeps it off."""
    while True:
        with ExitStack() as stack:
            lease = _take(shelf, purpose, stack)
            pruning = any(name.startswith("prune-") for name in shelf.held(LEASES))
            # Pruning may have taken the lease for a dead one in the instant before it was locked.
            if not pruning and lease in shelf.files(LEASES):
                yield
                return
        time.sleep(0.2)


@contextmanager
def alone(shelf: Shelf) -> Iterator[str]:
    """Gives the name of its own lease; any other is dead."""
    with ExitStack() as stack:
        lease = _take(shelf, "prune", stack)
        if shelf.held(LEASES) - {lease}:
            raise InputError(f"{shelf.where('')}: is in use, so nothing was removed; prune it when the run has ended")
        yield lease


def count_runs(shelf: Shelf) -> int:
    return sum(name.startswith("run-") for name in shelf.held(LEASES))


@contextmanager
def writing_to(shelf: Shelf) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{shelf.where('')}: cannot be written ({error.strerror or error})") from error


def _take(shelf: Shelf, purpose: str, stack: ExitStack) -> str:
    lease = f"{purpose}-{token_hex(8)}.lock"
    with writing_to(shelf):
        stack.enter_context(shelf.hold(f"{LEASES}/{lease}"))
    return lease
