"""Lets a stage report how far it is without knowing who listens."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Listener = Callable[[str, int, int], None]
"""Called with a label, the steps done and the steps in all."""

listener: ContextVar[Listener] = ContextVar("listener", default=lambda label, done, total: None)


def track(items: Sequence[Item], label: str) -> Iterator[Item]:
    tell = listener.get()
    for done, item in enumerate(items):
        tell(label, done, len(items))
        yield item
    tell(label, len(items), len(items))
