"""Motion2Motion's masked patch matching, on plain arrays of channels."""

from collections.abc import Sequence

import numba
import numpy as np
from jaxtyping import Float, Int
from scipy import sparse

from ...schemas.settings.transfer import TransferSettings

SHRINK = 0.75
TABLE = 8_000_000
"""Distances held at a time, so that memory does not grow with the source's length times the examples'."""
LANES = 128


def match(
    guide: Float[np.ndarray, "frame channel"],
    mask: Float[np.ndarray, "frame channel"],
    weights: Float[np.ndarray, "channel"],
    examples: Sequence[Float[np.ndarray, "_ channel"]],
    settings: TransferSettings,
) -> sparse.csr_array:
    """For each frame, the shares of the examples' frames, laid end to end, that make it up.

    With m the mask, from 0 for an unbound channel to 1 for a bound one, X starts as m guide + (1 - m) noise. Each
    window of X takes the examples' window E that minimises

        alpha MSE_m(guide, E) + (1 - alpha) MSE_(1 - m)(X, E),

    where MSE_w is the mean square weighted by w and `weights`. The mean of the overlapping windows is the next X.
    That is done `rounds` times on each level of a pyramid in time, from coarse to fine.

    Beyond the paper, a match that does not follow on from the one before costs `continuity` times what the last round
    missed of the guide. Without that, a walk that is matched loosely marks time in one half of its cycle.
    """
    guide, mask, weights = (np.asarray(values, np.float32) for values in (guide, mask, weights))
    pool, lengths = np.concatenate(examples, dtype=np.float32), np.array([len(example) for example in examples])
    bound, free = _mean_weights(mask * weights, settings.alpha), _mean_weights((1 - mask) * weights, 1 - settings.alpha)
    # Distances come from products, which lose less in 32 bits about the mean.
    centre = pool.mean(0)
    pool -= centre
    pulled, noise = bound * (guide - centre), np.random.default_rng(settings.seed)
    constant = float((pulled * (guide - centre)).sum(1).mean())
    is_steady = (mask == mask[0]).all()  # The same mask in every frame saves half the work.

    current, jump, shares = None, 0.0, sparse.csr_array((len(guide), len(pool)))
    for level in reversed(range(settings.levels)):
        frames, counts = int(np.ceil(len(guide) * SHRINK**level)), np.ceil(lengths * SHRINK**level).astype(int)
        window = int(min(settings.window, frames, counts.max()))
        level_pool = _stretch(pool, lengths, counts)
        level_pulled, level_bound, level_free = (_stretch(v, [len(guide)], [frames]) for v in (pulled, bound, free))
        if current is None:
            current = settings.noise * noise.standard_normal((frames, guide.shape[1]), np.float32)
        current = _stretch(current, [len(current)], [frames])
        whole = np.concatenate([np.arange(count) + window <= count for count in counts])
        weighted, squares = level_bound + level_free, level_pool**2
        if is_steady:
            weighted, squares = None, (squares @ weighted[:1].T)[:, 0]
        for _ in range(settings.rounds):
            wanted = level_pulled + level_free * current
            starts = _nearest(wanted, weighted, level_pool, squares, whole, window, jump * window)
            shares = _blend(starts, window, len(whole))
            current = shares @ level_pool
            missed = constant + float(np.vdot(level_bound * current - 2 * level_pulled, current)) / frames
            jump = settings.continuity * max(missed, 0)
    return shares


def _mean_weights(weights: np.ndarray, total: float) -> np.ndarray:
    return weights * np.float32(total * len(weights) / max(float(weights.sum()), 1e-12))


def _nearest(
    wanted: np.ndarray,
    weights: np.ndarray | None,
    pool: np.ndarray,
    squares: np.ndarray,
    whole: np.ndarray,
    window: int,
    jump: float,
) -> Int[np.ndarray, "window"]:
    """Where each window's match starts in `pool`, of those that lie whole in one example.

    sum w (x - e)^2 = w . e^2 - 2 (w x) . e + a constant, for all pairs of frames at once; `wanted` is w x.
    A window's distance is then a sum along a diagonal, so no window is ever cut out. Without `weights`, `squares` is
    w . e^2 already.
    """
    count, choices = len(wanted) - window + 1, len(pool) - window + 1
    costs, since = np.full(count + choices, np.inf, np.float32), np.zeros(count + choices, np.int32)
    ends, step = np.zeros((count, 2), np.int64), max(TABLE // len(pool), 4 * window)
    table = np.empty((min(step, count) + window - 1, len(pool)), np.float32)
    for first in range(0, count, step):
        rows = slice(first, first + step + window - 1)
        apart = np.matmul(-2 * wanted[rows], pool.T, out=table[: len(wanted[rows])])
        apart += squares if weights is None else weights[rows] @ squares.T
        _advance(apart, whole, window, np.float32(jump), first, costs, since, ends)
    starts, last = np.zeros(count, int), count - 1
    while last >= 0:
        start, first = ends[last]
        starts[first : last + 1], last = np.arange(start - last + first, start + 1), first - 1
    return starts


@numba.njit(cache=True, nogil=True)
def _advance(
    apart: np.ndarray, whole: np.ndarray, window: int, jump: np.float32, first: int,
    costs: np.ndarray, since: np.ndarray, ends: np.ndarray,
) -> None:  # fmt: skip
    """Viterbi: a match follows on from the one before it, or pays `jump`.

    `costs` and `since` hold, for each diagonal of the table, the best way along it and the window at which that last
    jumped. `ends` gets the best start for each window and its `since`, which is all that the way back needs.
    The loops are plain and run forwards, so that they compile to vector instructions.
    """
    choices = len(costs) - len(ends)
    own = np.empty(choices, np.float32)
    for row in range(len(apart) - window + 1):
        own[:] = 0
        for offset in range(window):
            line = apart[row + offset, offset:]
            for start in range(choices):
                own[start] += line[start]
        now = np.int32(first + row)
        ways, jumped = costs[len(ends) - now :][:choices], since[len(ends) - now :][:choices]
        for start in range(choices):
            jumped[start] = jumped[start] if ways[start] < jump else now
            cost = own[start] + (ways[start] if ways[start] < jump else jump)
            ways[start] = cost if whole[start] else np.float32(np.inf)
        least, best = _least(ways), 0
        while best < choices - 1 and ways[best] != least:
            best += 1
        ends[now, 0], ends[now, 1] = best, jumped[best]
        for start in range(choices):
            ways[start] -= least


@numba.njit(cache=True, nogil=True)
def _least(values: np.ndarray) -> np.float32:
    """Over many lanes at once: one running minimum would wait for itself at each step."""
    lanes = np.full(LANES, np.inf, np.float32)
    for first in range(0, len(values), LANES):
        some = values[first : first + LANES]
        for lane in range(len(some)):
            lanes[lane] = some[lane] if some[lane] < lanes[lane] else lanes[lane]
    return lanes.min()


def _blend(starts: Int[np.ndarray, "window"], window: int, pool: int) -> sparse.csr_array:
    """Each frame as the mean of the windows that lie over it."""
    frames = len(starts) + window - 1
    owner = np.arange(frames)[:, None] - np.arange(window)
    covers = (owner >= 0) & (owner < len(starts))
    columns, counts = (starts[owner.clip(0, len(starts) - 1)] + np.arange(window))[covers], covers.sum(1)
    shares = np.repeat(1 / counts, counts).astype(np.float32)
    return sparse.csr_array((shares, columns, np.append(0, np.cumsum(counts))), (frames, pool))


def _stretch(values: np.ndarray, lengths: Sequence[int] | np.ndarray, counts: Sequence[int] | np.ndarray) -> np.ndarray:
    """Resamples each of several runs, laid end to end, from its length to its count."""
    if np.array_equal(lengths, counts):
        return values
    ends = np.cumsum(lengths)
    at = np.concatenate([np.linspace(end - n, end - 1, m) for end, n, m in zip(ends, lengths, counts, strict=True)])
    before = at.astype(int)
    share = (at - before).astype(np.float32)[:, None]
    return values[before] * (1 - share) + values[np.minimum(before + 1, len(values) - 1)] * share
