"""Over a stride, neither leg of a pair stays ahead of the other, or stays in the air."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Float, Int

from ....schemas.body import Body
from ..kernels.data import Model, Placed

STRIDE, STEP_HEIGHT, SWING = 2.8, 0.25, 0.45
"""Of a walk, in leg lengths. The swing is the root mean square of how far one leg is ahead."""
HELD_UP = 0.03
"""The share of the gait's weight that a frame pays for a leg held up, as one that is missing from the mask would be."""


@dataclass(frozen=True)
class LegPair:
    points: Int[np.ndarray, "marker"]
    shares: Float[np.ndarray, "marker"]
    """Positive on one leg and negative on the other, and larger towards the feet; all 0 but for legs that hang."""
    length: float

    def apart(self, placed: Placed) -> tuple[float, float]:
        """How far the first leg is ahead of the second, and how much higher than a step lifts it, in leg lengths."""
        _, up, ahead = self.shares @ placed.seen.points[self.points] @ placed.matrices[0, :, :3]
        return float(ahead), max(abs(float(up)) - STEP_HEIGHT, 0)

    def striding(self, ahead: Float[np.ndarray, "frame"]) -> "LegPair":
        """Counted as so much longer that a sprint which swings them this far is a walk."""
        scale = max(float(np.sqrt(np.mean(ahead**2))) / SWING, 1)
        return replace(self, shares=self.shares / scale, length=self.length * scale)


def leg_pair(body: Body, model: Model, bones: Bool[np.ndarray, "bone"], points: Int[np.ndarray, "marker"]) -> LegPair:
    limbs, shares, length = np.unique(body.limb[bones]), np.zeros(len(points)), 1.0
    if len(limbs) == 2 and all(hangs(body, limb) for limb in limbs):
        for sign, limb in zip((1, -1), limbs, strict=True):
            own = body.limb[model.bones[points, 0]] == limb
            reach = np.linalg.norm(model.points[points] - model.joints[body.limb_roots[limb]], axis=1) * own
            length = max(float(reach.max()), 0.1)
            shares += sign * reach**2 / max((reach**2).sum(), 1e-9) / length
    return LegPair(points, shares, length)


def hangs(body: Body, limb: int) -> bool:
    """Sprawled legs lift high, and never cross their twins."""
    if limb not in body.legs:
        return False
    x, y, z = body.soles[body.sole_limb == limb].mean(0) - body.joints[body.limb_roots[limb]]
    return bool(np.hypot(x, z) < -y)


def favouritism(rises: Float[np.ndarray, "trial"], moves: Float[np.ndarray, "trial"]) -> float:
    """What a frame charges for the first leg being ahead, whichever leg truly is: b in rise = a |move| + b move.

    Each trial exchanged the legs, which raised the cost by `rises` and put the first leg `moves` further ahead.
    A skirt, or hips that have twisted to suit a wrong answer, favour one leg in every frame; real evidence changes
    sides with each step. Where one leg led throughout the two cannot be told apart, and the ridge gives it all to b.
    """
    design = np.column_stack([np.abs(moves), moves])
    ridge = np.diag([0.1, 1e-3]) * (moves @ moves + 1e-9)
    evidence, favour = np.linalg.solve(design.T @ design + ridge, design.T @ rises)
    # Where the evidence wins anyway, there is nothing to make up for.
    return float(favour) if abs(favour) > 0.7 * evidence else 0.0
