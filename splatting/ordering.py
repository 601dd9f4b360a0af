"""The order in which splats are drawn."""

import numpy as np

from .lanes import kernel
from .table import DEPTH, RIGHT

_DIGIT_BITS = 11
_DIGITS = 1 << _DIGIT_BITS


@kernel
def sort_by_depth(splats: np.ndarray) -> np.ndarray:
    """The drawn splats' rows, nearest first and ties by row.

    A radix sort: positive floats are ordered as their bits are.
    """
    bits = splats.view(np.int32)
    entries, spare, starts = (
        np.empty(len(splats), np.int64),
        np.empty(len(splats), np.int64),
        np.empty(_DIGITS, np.int64),
    )
    count = 0
    for row in range(len(splats)):
        if splats[row, RIGHT] > 0:
            entries[count] = bits[row, DEPTH] << 32 | row
            count += 1
    for shift in range(32, 63, _DIGIT_BITS):
        for digit in range(_DIGITS):
            starts[digit] = 0
        for i in range(count):
            starts[entries[i] >> shift & _DIGITS - 1] += 1
        start = 0
        for digit in range(_DIGITS):
            starts[digit], start = start, start + starts[digit]
        for i in range(count):
            digit = entries[i] >> shift & _DIGITS - 1
            spare[np.uintp(starts[digit])] = entries[i]
            starts[digit] += 1
        entries, spare = spare, entries
    for i in range(count):
        entries[i] &= 0xFFFFFFFF
    return entries[:count]
