"""How far each view, and each of its pictures, agrees with the real video."""

import cv2
import numpy as np
from jaxtyping import Float
from numpy.fft import irfft, rfft
from scipy.ndimage import gaussian_filter1d

from ....splatting.crops import resample
from ..objective import Objective, rows_of
from ..problem import Attempt
from .cameras import reweighted

GRID_CELLS, GRID_REACH = 40, 1.6
"""Silhouettes are compared on this many cells, which reach this far from their middle, in the shot's unit."""
BEST_TIMING = 0.75
"""A view must reach this share of the agreement that any other timing of it would."""
LEAST_TRUST = 0.12
"""A view's usual weight stays above this. Or else a view that the fit has not reached yet would never pull it."""
FINE_MISFIT = 0.004
"""A misfit of this size, in the shot's unit, is as good as none."""


def agreements(attempt: Attempt) -> Float[np.ndarray, "view"]:
    """The correlation between how a view's mask changes over time and how the body's silhouette in it does.

    With a fit to the real video alone, it is about nil for a view of another movement, however like the shapes are.
    A walk that is out of step or played backwards agrees a little by chance, but far better at some other timing.
    """
    shots, count = attempt.problem.shots, attempt.problem.model.surface_count
    silhouettes = np.zeros((len(shots.lenses), 2, GRID_CELLS, GRID_CELLS), np.float32)
    for frame in Objective.of(attempt.problem.scaled(outline=0, outside=0)).frames(attempt.poses):
        for view in 1 + np.flatnonzero(shots.at[frame.number, 1:] >= 0):
            shot = shots.at[frame.number, view]
            unit = float(shots.lenses[shot]["unit"])
            drawn = np.zeros(shots.outside.shape[1:], np.uint8)
            column, row = np.clip(frame.posed.pixels[view, :count], 0, len(drawn) - 1).astype(int).T
            drawn[row, column] = 1
            gap = int(0.07 * unit) | 1
            drawn = cv2.morphologyEx(drawn, cv2.MORPH_CLOSE, np.ones((gap, gap)))
            silhouettes[shot] = _centred(drawn, unit), _centred(shots.outside[shot] <= 0, unit)
    found = []
    for own in attempt.problem.setup.view_shots:
        body, filmed = (silhouettes[own] - silhouettes[own].mean(0)).swapaxes(0, 1)
        size = np.sqrt((body**2).sum() * (filmed**2).sum() + 1e-9)
        as_given = (body * filmed).sum() / size
        at_best = max(_at_every_lag(body, filmed[::way]).max() / size for way in (1, -1))
        found.append(as_given if as_given > BEST_TIMING * at_best else 0.0)
    return np.array(found)


def _at_every_lag(first: Float[np.ndarray, "shot row column"], second: np.ndarray) -> Float[np.ndarray, "lag"]:
    """The sum of their products, with the second shifted round in time."""
    return irfft((rfft(first, axis=0) * rfft(second, axis=0).conj()).sum((1, 2)), len(first))


def _centred(silhouette: np.ndarray, unit: float) -> Float[np.ndarray, "row column"]:
    corner, cell = np.argwhere(silhouette)[:, ::-1].mean(0) - GRID_REACH * unit, 2 * GRID_REACH * unit / GRID_CELLS
    blurred = cv2.GaussianBlur(silhouette.astype(np.float32), (0, 0), 0.6 * cell)
    return resample(blurred, corner, cell * np.eye(2), (GRID_CELLS, GRID_CELLS), (0,))


def trust(attempt: Attempt) -> list[Float[np.ndarray, "shot"]]:
    """As the inverse of a variance: a picture that fits twice as badly as the real video counts a quarter."""
    misfits, weights = _misfits(attempt), []
    main = misfits[: len(attempt.poses)]
    for own in attempt.problem.setup.view_shots:
        misfit = np.maximum(misfits[own], gaussian_filter1d(misfits[own], 1))
        ratio = (np.median(main[main > 0]) + FINE_MISFIT) / (misfit + FINE_MISFIT)
        weights.append(np.minimum(ratio**2 * max(LEAST_TRUST / np.median(ratio**2), 1), 1))
    return weights


def _misfits(attempt: Attempt) -> Float[np.ndarray, "shot"]:
    """The mean distance between the body's outline and the mask's."""
    problem = reweighted(attempt, [1.0] * len(attempt.problem.view_cameras)).problem
    distances = np.zeros(len(problem.shots.lenses))
    for frame in Objective.of(problem.scaled(outside=0, strangeness=0)).frames(attempt.poses):
        rows, at = rows_of(frame, "outline"), problem.shots.at[frame.number]
        totals, counts = (np.bincount(rows["view"], values, len(at)) for values in (np.abs(rows["residual"]), None))
        distances[at[at >= 0]] = (totals / np.maximum(counts, 1))[at >= 0]
    return distances / problem.shots.lenses["unit"]
