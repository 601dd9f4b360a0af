"""Numbers in the lines of a text file."""

import math

from .rig_folder import Unusable

LARGEST = 1e12


def number(word: str, line: int) -> float:
    try:
        value = float(word)
    except ValueError:
        value = math.nan
    if not abs(value) < LARGEST or "_" in word:
        raise Unusable(f"line {line}: {word[:40]!r} is not a usable number, such as -1.25")
    return value
