"""How far each view, and each of its pictures, agrees with the real video."""

import cv2
import numpy as np
from jaxtyping import Float

from ..kernels.data import Rows
from ..kernels.frame import no_backdrop, room_for_rows
from ..kernels.outline import outline_cost
from ..kernels.posing import new_placed, place
from ..search.model import whole
from ..search.setup import Attempt
from .aiming import shot_rows
from .cameras import Panel

GRID, REACH = 40, 1.6
"""Silhouettes are compared on this many cells, which reach this far from their middle, in `Outlines.unit`."""


def agreements(panel: Panel, attempt: Attempt) -> Float[np.ndarray, "view"]:
    """The correlation between how a view's mask changes over time and how the body's silhouette in it does.

    With a fit to the real video alone, it is about nil for a view of another movement, however like the shapes are.
    """
    problem, found = attempt.problem, []
    model, outlines = problem.model, problem.sights.outlines
    placed, rows, points = new_placed(model), room_for_rows(problem), whole(model).points
    for witness, first in zip(panel.witnesses, panel.firsts, strict=False):
        pairs = []
        for shot, frame in enumerate(witness.view.frames, first):
            place(model, problem.evidence, frame, attempt.poses[frame], points, placed)
            shot_rows(problem, shot, placed, rows)
            drawn, mask = np.zeros(outlines.outside.shape[1:], np.uint8), outlines.outside[shot] <= 0
            column, row = np.clip(placed.aside.pixels[: model.surface_count], 0, len(drawn) - 1).astype(int).T
            drawn[row, column] = 1
            gap = int(0.07 * outlines.unit[shot]) | 1
            drawn = cv2.morphologyEx(drawn, cv2.MORPH_CLOSE, np.ones((gap, gap)))
            pairs.append([_centred(silhouette, outlines.unit[shot]) for silhouette in (drawn, mask)])
        body, filmed = np.swapaxes(pairs - np.mean(pairs, axis=0), 0, 1)
        found.append((body * filmed).sum() / np.sqrt((body**2).sum() * (filmed**2).sum() + 1e-9))
    return np.array(found)


def _centred(silhouette: np.ndarray, unit: float) -> Float[np.ndarray, "row column"]:
    zoom = GRID / (2 * REACH * unit)
    warp = np.column_stack([zoom * np.eye(2), GRID / 2 - zoom * np.argwhere(silhouette)[:, ::-1].mean(0)])
    return cv2.warpAffine(cv2.GaussianBlur(silhouette.astype(np.float32), (0, 0), 0.7 / zoom), warp, (GRID, GRID))


def misfits(panel: Panel, attempt: Attempt) -> tuple[Float[np.ndarray, "frame"], Float[np.ndarray, "shot"]]:
    """The usual distance between the body's outline and the mask's, in the main footage and in each shot."""
    problem = attempt.problem._replace(weights=attempt.problem.weights._replace(outside=0.0, strangeness=0.0))
    problem = problem._replace(sights=problem.sights._replace(weights=np.ones(panel.firsts[-1])))
    model, outlines = problem.model, problem.evidence.outlines
    placed, rows, points = new_placed(model), room_for_rows(problem), whole(model).points
    main, aside = np.zeros(len(attempt.poses)), np.zeros(panel.firsts[-1])
    for frame, pose in enumerate(attempt.poses):
        place(model, problem.evidence, frame, pose, points, placed)
        rows.used[0], nothing = 0, no_backdrop(problem).outlines[0]
        outline_cost(
            model, outlines, problem.looks, frame, problem.weights, placed.seen, points, nothing, nothing, rows
        )
        main[frame] = _usual_distance(rows) / outlines.unit[frame]
        for shot in panel.shots[frame, panel.shots[frame] >= 0]:
            shot_rows(problem, shot, placed, rows)
            aside[shot] = _usual_distance(rows) / problem.sights.outlines.unit[shot]
    return main, aside


def _usual_distance(rows: Rows) -> float:
    residuals, weights = rows.values[: rows.used[0], 3:].T
    return float(np.abs(residuals[weights > 0]).sum() / max((weights > 0).sum(), 1))
