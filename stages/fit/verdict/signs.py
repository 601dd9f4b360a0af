"""What the terms' residuals say of each limb in each frame."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float
from scipy.ndimage import uniform_filter1d

from ....schemas.body import TRUNK
from ..body.model import Model
from ..objective import Objective, rows_of
from ..observations.outlines import xy
from ..observations.samples import FORWARDS
from ..problem import Attempt, Problem
from ..terms.flow import NO_TARGETS, flow_targets
from .rivals import STILL, Movement, against, movement

WELL_SEEN = 0.15
"""A bone with this share of its skin in view is seen as well as a bone can be."""
BEHIND = 0.25
"""A limb is not seen at all if this share of its skin is behind something."""
SLIDING_SECONDS = 0.4
SMALL_BONE = 0.02
"""Of the subject's area."""
UNEXPLAINED = 0.06
"""The distance between the two outlines, in the shot's unit, from which one has a part that the other lacks."""


@dataclass(frozen=True)
class Signs:
    """What can be measured of a fit without the truth. Lengths are in body sizes."""

    misfit: Float[np.ndarray, "frame limb"]
    """How far the limb's outline lies from the mask's."""
    slip: Float[np.ndarray, "frame limb"]
    """How far its step from the frame before lies from the flow."""
    astray: Float[np.ndarray, "frame limb"]
    """How far its markers lie from their landmarks."""
    seen: Float[np.ndarray, "frame bone"]
    unexplained: Float[np.ndarray, "frame"]
    """The share of the outline that is far from the other's."""
    hidden: Float[np.ndarray, "frame"]
    """The share of the skin that lies behind something."""
    wavering: Float[np.ndarray, "frame limb"]
    """How far its movement is from that in an earlier answer."""
    unsettled: float
    """The same for the whole clip, or for a rival that tied with it, as a share of the movement's variance."""
    sliding: float = 0.0
    """How far the skin slides over the subject's own, as a share of that variance too."""
    is_still: bool = False
    """Whether it stays put, and moves less than a fit errs."""


def read_signs(attempt: Attempt) -> Signs:
    problem = _without_foreign_parts(attempt.problem)
    body, model, shots, samples = problem.setup.body, problem.model, problem.shots, problem.setup.samples
    limb, limbs = body.limb[model.bones[:, 0]], len(body.limb_roots)
    skin = np.bincount(model.bones[: model.surface_count, 0], minlength=len(body.parents)) * model.spacing**2
    shapes = [limbs], [limbs], [limbs], skin.shape, [], []
    misfit, slip, astray, seen, unexplained, hidden = (np.zeros((len(attempt.poses), *shape)) for shape in shapes)
    moved = movement(attempt)
    wavering, unsettled = against(attempt, moved, attempt.earlier)
    unsettled = max(unsettled, against(attempt, moved, attempt.rival)[1])
    signs = Signs(misfit, slip, astray, seen, unexplained, hidden, wavering, unsettled)
    slid, slid_areas = np.zeros((*seen.shape, 2)), np.zeros(seen.shape)

    def mean_by_limb(points: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        totals = np.bincount(limb[points], weights, limbs) + 0.01 * weights.sum() + 1e-9
        return np.bincount(limb[points], values * weights, limbs) / totals

    def how_well(shown: np.ndarray) -> np.ndarray:
        """A bone too small to show by itself is seen through those that hang from it."""
        share = np.maximum(shown / (skin + 1e-3), body.below @ shown / (body.below @ skin + 1e-3))
        return np.minimum(share / WELL_SEEN, 1)

    targets = NO_TARGETS
    for frame in Objective.of(problem).frames(attempt.poses):
        number, posed, lens = frame.number, frame.posed, shots.lenses[frame.number]
        pixel = np.median(posed.points[0, :, 2]) / lens["focal"]
        rows = rows_of(frame, "outside", "outline")
        rows = rows[rows["view"] == 0]
        apart = np.abs(rows["residual"])
        signs.misfit[number] = pixel * mean_by_limb(rows["point"], apart, np.ones(len(rows)))
        signs.unexplained[number] = np.count_nonzero(apart > UNEXPLAINED * lens["unit"]) / max(len(rows), 1)

        rows = rows_of(frame, "landmarks")
        rows = rows[rows["view"] == 0]
        signs.astray[number] = pixel * mean_by_limb(rows["point"], np.abs(rows["residual"]), np.ones(len(rows)))

        misses, bones = pixel * (posed.pixels[0, targets["point"]] - xy(targets)), model.bones[targets["point"], 0]
        signs.slip[number] = mean_by_limb(targets["point"], np.linalg.norm(misses, axis=1), targets["weight"])
        np.add.at(slid[number], bones, misses / max(len(misses), 1))
        np.add.at(slid_areas[number], bones, 1 / max(len(misses), 1))
        targets = flow_targets(samples.flow[number, FORWARDS], posed.pixels[0], posed.front)

        covered = posed.front >= 0
        in_view = np.bincount(model.bones[posed.front[covered], 0], samples.places["area"][number, covered], len(skin))
        signs.seen[number] = how_well(in_view * (lens["unit"] * pixel) ** 2)
        # A leg whose foot is behind something is a guess, however well its thigh shows.
        behind = problem.setup.occlusion.hides(number, posed.pixels[0, : model.surface_count])
        signs.hidden[number] = behind.mean()
        behind = mean_by_limb(np.arange(len(behind)), behind, np.ones(len(behind)))
        signs.seen[number] *= (1 - behind[body.limb] * (body.limb != TRUNK) / BEHIND).clip(0)
        for view in 1 + np.flatnonzero(shots.at[number, 1:] >= 0):
            weight = min(shots.lenses[shots.at[number, view]]["weight"], 1)
            signs.seen[number] += (1 - signs.seen[number]) * weight * how_well(_shown(model, posed.points[view]))
    signs.slip[0] = signs.slip[1]
    is_still = (moved**2).sum(-1).mean() < STILL**2 and problem.setup.travel(attempt.poses).stays_put
    return replace(signs, sliding=_sliding(problem.setup.seconds, moved, slid, slid_areas), is_still=bool(is_still))


def _without_foreign_parts(problem: Problem) -> Problem:
    """It is no fault to miss a saddle or a skirt, whose outline already counts for little."""
    pieces = problem.shots.pieces.copy()
    pieces["length"] *= 1 - pieces["is_foreign"]
    return replace(problem, shots=problem.shots._replace(pieces=pieces))


def _sliding(
    seconds: np.ndarray,
    moved: Movement,
    slid: Float[np.ndarray, "frame bone xy"],
    areas: Float[np.ndarray, "frame bone"],
) -> float:
    """From each bone's misses of the flow, summed by area. The flow's own noise cancels over a bone and over time."""
    frames = max(round(SLIDING_SECONDS / np.median(np.diff(seconds))), 1)
    slid, areas = (uniform_filter1d(values, frames, axis=0, mode="constant") for values in (slid, areas))
    squares = ((frames * slid) ** 2).sum(-1) / (areas + SMALL_BONE)
    return float(squares.sum(1).mean() / ((moved[..., :2] ** 2).sum(-1).mean() + STILL**2))


def _shown(model: Model, points: Float[np.ndarray, "point 3"]) -> Float[np.ndarray, "bone"]:
    """The area of each bone's skin that a camera sees, by a coarse depth buffer."""
    points = points[: model.surface_count]
    side = 1.5 * model.spacing
    cells = np.floor(points[:, :2] / points[:, 2:] * np.median(points[:, 2]) / side) @ [1, 1e4]
    nearest_first = points[:, 2].argsort()
    front = nearest_first[np.unique(cells[nearest_first], return_index=True)[1]]
    return np.bincount(model.bones[front, 0], minlength=len(model.parents)) * side**2
