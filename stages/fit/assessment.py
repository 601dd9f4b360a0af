"""How far each limb of each frame is to be believed."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from scipy.ndimage import gaussian_filter1d

from ...schemas.body import Body, Poses
from .kernels.appearance import draw_front, flow_targets
from .kernels.data import Model, Seen
from .kernels.frame import no_backdrop, room_for_rows
from .kernels.outline import FAR, outline_cost, outside_cost
from .kernels.posing import new_placed, place
from .search.model import rotvecs, whole
from .search.setup import Attempt
from .solution import AT_ONCE
from .views.aiming import shot_rows

WELL_SEEN = 0.15
"""A bone with this share of its skin in view is seen as well as a bone can be."""
UNEXPLAINED = 0.06
"""The distance between the two outlines, in `Outlines.unit`, from which one has a part that the other lacks."""
HALF_SURE = 0.06
"""The expected error, in body sizes, at which the confidence is a half."""


@dataclass(frozen=True)
class Signs:
    """What can be measured of a fit without the truth. Lengths are in body sizes."""

    misfit: Float[np.ndarray, "frame limb"]
    """How far the limb's outline lies from the mask's."""
    slip: Float[np.ndarray, "frame limb"]
    """How far its step from the frame before lies from the flow."""
    seen: Float[np.ndarray, "frame bone"]
    unexplained: Float[np.ndarray, "frame"]
    """The share of the outline that is far from the other's."""


def read_signs(body: Body, attempt: Attempt) -> Signs:
    problem, poses = attempt.problem, attempt.poses
    model, evidence, limbs = problem.model, problem.evidence, len(body.limb_roots)
    part, placed, rows, limb = whole(model), new_placed(model), room_for_rows(problem), body.limb[model.bones[:, 0]]
    nothing, outlines, unit = no_backdrop(problem).outlines[0], evidence.outlines, evidence.outlines.unit[0]
    skin = np.bincount(model.bones[: model.surface_count, 0], minlength=len(body.parents)) * model.spacing**2
    signs = Signs(*(np.zeros((len(poses), *shape)) for shape in ([limbs], [limbs], skin.shape, [])))

    def mean_by_limb(points: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        totals = np.bincount(limb[points], weights, limbs) + 0.01 * weights.sum() + 1e-9
        return np.bincount(limb[points], values * weights, limbs) / totals

    def how_well(shown: np.ndarray) -> np.ndarray:
        """A bone too small to show by itself is seen through those that hang from it."""
        share = np.maximum(shown / (skin + 1e-3), body.below @ shown / (body.below @ skin + 1e-3))
        return np.minimum(share / WELL_SEEN, 1)

    targets = np.zeros((0, 5))
    for frame, pose in enumerate(poses):
        place(model, evidence, frame, pose, part.points, placed)
        pixel, rows.used[0] = np.median(placed.seen.points[:, 2]) / evidence.outlines.lens[frame, 0], 0
        outside_cost(model, outlines, frame, problem.weights, placed.seen, part.points, rows)
        outline_cost(
            model,
            outlines,
            problem.looks,
            frame,
            problem.weights,
            placed.seen,
            part.points,
            nothing,
            nothing.copy(),
            rows,
        )
        apart = np.abs(rows.values[: rows.used[0], 3])
        signs.misfit[frame] = pixel * mean_by_limb(rows.point[: len(apart)], apart, np.ones(len(apart)))
        signs.unexplained[frame] = np.count_nonzero(apart > UNEXPLAINED * unit) / max(len(apart), 1)

        followed, front = targets[:, 0].astype(int), np.full(evidence.samples.shape[1], -1)
        misses = np.linalg.norm(placed.seen.pixels[followed] - targets[:, 1:3], axis=1)
        signs.slip[frame] = pixel * mean_by_limb(followed, misses, targets[:, 3])
        draw_front(model, evidence, frame, placed, part.points, front, np.full(len(front), FAR))
        targets = flow_targets(evidence, frame, 0, placed.seen.pixels, front, part.moving)

        in_view = np.bincount(model.bones[front[front >= 0], 0], evidence.samples[frame, front >= 0, 2], len(skin))
        shown = in_view * (unit * pixel) ** 2
        signs.seen[frame] = how_well(shown)
        for shot in (shot for shot in problem.sights.shots[frame] if shot >= 0):
            shot_rows(problem, shot, placed, rows)
            aside = min(problem.sights.weights[shot], 1) * how_well(_shown(model, placed.aside))
            signs.seen[frame] += (1 - signs.seen[frame]) * aside
    signs.slip[0] = signs.slip[1]
    return signs


def _shown(model: Model, seen: Seen) -> Float[np.ndarray, "bone"]:
    """The area of each bone's skin that a camera sees, by a coarse depth buffer."""
    points, side = seen.points[: model.surface_count], 1.5 * model.spacing
    cells = np.floor(points[:, :2] / points[:, 2:] * np.median(points[:, 2]) / side) @ [1, 1e4]
    nearest_first = points[:, 2].argsort()
    front = nearest_first[np.unique(cells[nearest_first], return_index=True)[1]]
    return np.bincount(model.bones[front, 0], minlength=len(model.parents)) * side**2


def confidence(body: Body, attempt: Attempt, signs: Signs) -> Float[np.ndarray, "frame limb"]:
    """2^-(e / HALF_SURE)^2 for the expected error e, whose coefficients were fitted to films with known motion.

    A limb is the more likely wrong the worse it and the whole body fit, the less of it shows, and the further it is
    from its usual place. In a frame without the subject the confidence is nil.
    """
    turns = rotvecs(np.vstack([attempt.poses, attempt.problem.prior.mean]))
    turns[:, 0] = 0
    usual = body.points(Poses(turns[-1:], np.zeros((1, 3))))
    in_limb = body.point_limb[:, None] == np.arange(len(body.limb_roots))
    mean = in_limb / np.maximum(in_limb.sum(0), 1)
    chunks = np.array_split(turns[:-1], 1 + len(turns) // AT_ONCE)
    departure = np.vstack([np.linalg.norm(body.points(Poses(t, 0 * t[:, 0])) - usual, axis=-1) @ mean for t in chunks])
    hidden = 1 - signs.seen[:, body.surface.bones[:, 0]] @ mean
    present = attempt.problem.evidence.samples[..., 2].sum(1) > 0
    local = gaussian_filter1d(1.9 * signs.misfit + 0.7 * signs.slip, 2, axis=0)
    error = 0.004 + local + 1.9 * signs.misfit[present].mean() + 0.017 * hidden + 0.15 * departure
    return present[:, None] * 0.5 ** ((error / HALF_SURE) ** 2)
