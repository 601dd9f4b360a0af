"""Which bone of one skeleton drives which of another."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pair:
    source: str
    target: str


@dataclass(frozen=True)
class Pairing:
    pairs: tuple[Pair, ...]
