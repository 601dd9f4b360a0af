"""How far, and about which axes, each bone is likely to turn: from its place in the body, and from the rig's clips."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Float
from scipy.linalg import block_diag

from ....kinematics.rotations import unit
from ....schemas.body import TRUNK, Body

LEFT, UP = np.eye(3)[:2]
# Standard deviations in radians: about the hinge, sideways, and about the bone itself.
ROOT = np.array([0.2, 0.06, 0.08])
SPINE = np.array([0.12, 0.08, 0.08])
UPRIGHT_SPINE = np.array([0.12, 0.08, 0.15])
END = np.array([0.25, 0.15, 0.08])
LIMBLESS = np.array([0.1, 0.4, 0.08])
GIRDLE = np.array([0.12, 0.12, 0.12])
HIP = np.array([0.6, 0.15, 0.12])
SHOULDER = np.array([0.8, 0.5, 0.4])
SPRAWLED = np.array([0.45, 0.3, 0.15])
SPRAWLED_KNEE = np.array([0.36, 0.12, 0.08])
KNEE = np.array([0.7, 0.06, 0.06])
ANKLE = np.array([0.45, 0.08, 0.08])
# How many times as far a supple body goes.
SUPPLE_ROOT = np.array([1, 2.5, 1])
SUPPLE_SPINE = np.array([1, 1, 1.5])
SUPPLE_SHOULDER = 1.3
SUPPLE_ELBOW = np.array([1.5, 2.5, 2.5])
# Of the change in a 24th of a second: as shares of the above, and for the pose's first numbers. The camera's stay put.
VELOCITY, ACCELERATION = 0.5, 0.22
ROOT_VELOCITY = np.array([1, 0.2, 1, 1e-4, 1e-4, 1e-4, 0.02])
ROOT_ACCELERATION = np.array([0.02, 0.02, 0.004, 1, 1, 1, 0.005])
# The same for a body in any posture; its first numbers include the root's turn.
FREE_TRUNK, FREE_LIMBS, WIDEST = 1.7, 1.7, 1.0
FREE_ROOT = np.array([1.0, 0.5, 1.0])
FREE_VELOCITY = np.array([1, 0.2, 0.03, 1e-4, 1e-4, 1e-4, 0.02, 0.2, 0.1, 0.2])
FREE_ACCELERATION = np.array([0.02, 0.02, 0.004, 1, 1, 1, 0.005, 0.05, 0.03, 0.05])
WINGS_APART = 0.45
"""Two wings differ from each other's mirror image by this share of what two arms would."""
FLEXED = 0.25
"""How far a limb that was modelled straight is usually bent, and an arm held forward."""


@dataclass(frozen=True)
class Prior:
    """Of the bones' rotation vectors."""

    mean: Float[np.ndarray, "turn"]
    precision: Float[np.ndarray, "turn turn"]
    limit_axes: Float[np.ndarray, "bone 3"]
    """Nil for a bone that is no hinge."""
    least_bends: Float[np.ndarray, "bone"]
    """The least rotation about that axis."""
    velocity_spreads: Float[np.ndarray, "dof"]
    """Of every number of the pose."""
    acceleration_spreads: Float[np.ndarray, "dof"]

    on_feet: bool = True
    """Otherwise any part may bear the body."""

    def widened(self, bones: float, root: float) -> "Prior":
        """So many times as far."""
        spreads = np.r_[[root] * 3, [bones] * (len(self.mean) - 3)]
        return replace(self, precision=self.precision / np.outer(spreads, spreads))


@dataclass(frozen=True)
class Ranges:
    mean: Float[np.ndarray, "bone 3"]
    spreads: Float[np.ndarray, "bone 3"]
    hinges: Float[np.ndarray, "bone 3"]
    limit_axes: Float[np.ndarray, "bone 3"]
    least_bends: Float[np.ndarray, "bone"]
    in_wing: Bool[np.ndarray, "bone"]


def joint_ranges(body: Body, supple: bool) -> Ranges:
    count = len(body.parents)
    vectors = body.tips - body.joints
    mean, spreads, limit_axes = np.zeros((3, count, 3))
    found = Ranges(mean, spreads, np.tile(LEFT, (count, 1)), limit_axes, np.zeros(count), np.zeros(count, bool))
    carries_limbs = (body.below & (body.limb != TRUNK)).any(1)
    for bone in np.flatnonzero(body.limb == TRUNK):
        spine = UPRIGHT_SPINE * SUPPLE_SPINE**supple if abs(unit(vectors[bone])[1]) > 0.8 else SPINE
        spread = spine if carries_limbs[bone] else END if carries_limbs[0] else LIMBLESS
        found.spreads[bone] = spread * np.sqrt(np.clip(np.linalg.norm(vectors[bone]) / 0.1, 0.4, 1.5))
    for limb in range(1, len(body.limb_roots)):
        _limb_ranges(body, limb, supple, found)
    found.spreads[0] = ROOT * SUPPLE_ROOT ** (supple and body.is_upright)
    return found


def any_posture(body: Body, examples: list[Float[np.ndarray, "frame bone 3"]], share: float) -> Prior:
    """For a body that sits, lies, rears or tumbles."""
    ranges = joint_ranges(body, supple=True)
    ranges.spreads[:] *= np.where(body.limb == TRUNK, FREE_TRUNK, FREE_LIMBS)[:, None]
    ranges.spreads[:] = np.minimum(ranges.spreads, WIDEST)
    if len(body.limb_roots) == 1:  # It bends up as readily as sideways, and no further.
        ranges.spreads[:, :2] = ranges.spreads[:, 1:2] / FREE_TRUNK
    ranges.spreads[0] = FREE_ROOT
    prior = make_prior(body, ranges, examples, share)
    prior.velocity_spreads[: len(FREE_VELOCITY)] = FREE_VELOCITY
    prior.acceleration_spreads[: len(FREE_VELOCITY)] = FREE_ACCELERATION
    return replace(prior, on_feet=False)


def _limb_ranges(body: Body, limb: int, supple: bool, found: Ranges) -> None:
    """A limb hangs and swings to and fro, or sprawls like a wing. A joint bends on the way it was modelled bent."""
    bones = np.flatnonzero(body.limb == limb)
    root = bones[0]
    is_leg = limb in body.legs
    directions = unit(body.tips - body.joints)
    reaches = body.tips[bones] - body.joints[root]
    reach = reaches[np.linalg.norm(reaches, axis=1).argmax()]
    is_sprawled = abs(unit(reach)[0]) > (0.45 if is_leg else 0.8)
    is_short = np.linalg.norm(reaches[0]) < 0.25 * np.linalg.norm(reach)
    points_out = abs(directions[root, 0]) > 0.6 and not is_sprawled
    first = bones[1] if len(bones) > 2 and (points_out or (is_short and len(bones) > 3)) else root
    found.in_wing[bones] = is_sprawled and not (is_leg or body.is_upright) and body.mirror[root] != root
    for bone in bones:
        parent = body.parents[bone]
        if is_sprawled:
            found.hinges[bone] = unit(np.cross(reach, UP))
        if bone == first:
            found.spreads[bone] = SPRAWLED if is_sprawled else HIP if is_leg else SHOULDER * SUPPLE_SHOULDER**supple
            found.mean[bone, 0] = 0 if is_leg or is_sprawled else -FLEXED
        elif bone == root:
            found.spreads[bone] = GIRDLE
        elif is_sprawled:
            found.spreads[bone] = SPRAWLED_KNEE
        else:
            is_long = np.linalg.norm(body.tips[bone] - body.joints[bone]) > 0.2 * np.linalg.norm(reach)
            found.spreads[bone] = KNEE if is_long else ANKLE
            if supple and parent == first and not is_leg:
                found.spreads[bone] *= SUPPLE_ELBOW
            bend = np.arctan2(
                np.cross(directions[parent], directions[bone]) @ LEFT, directions[parent] @ directions[bone]
            )
            if parent == first and abs(bend) < 0.03:
                bend = 0.03 if is_leg else -0.03
            if parent == first or (is_long and abs(bend) > 0.3):
                found.limit_axes[bone] = np.sign(bend) * LEFT
                found.least_bends[bone] = -abs(bend) - 0.05
                found.mean[bone, 0] = np.sign(bend) * max((1 if is_leg else 2) * FLEXED - abs(bend), 0)


def make_prior(body: Body, usual: Ranges, examples: list[Float[np.ndarray, "frame bone 3"]], share: float) -> Prior:
    """The examples, and their mirror images, lend this share of the mean and the covariance, each clip alike."""
    directions = unit(body.tips - body.joints)
    sideways = unit(np.cross(directions, usual.hinges) + 1e-6 * UP)
    axes = np.stack([np.cross(sideways, directions), sideways, directions], axis=-1)
    axes[0] = np.eye(3)
    covariance = np.asarray(block_diag(*(axes * usual.spreads[:, None] ** 2 @ axes.swapaxes(1, 2))))
    mean = usual.mean.flatten()
    if examples and share:
        clips = [side[:, 1:].reshape(len(side), -1) for clip in examples for side in (clip, body.mirrored(clip))]
        mean[3:] += share * (np.median([clip.mean(0) for clip in clips], axis=0) - mean[3:])
        moment = np.mean([(clip - mean[3:]).T @ (clip - mean[3:]) / len(clip) for clip in clips], axis=0)
        covariance[3:, 3:] = (1 - share) * covariance[3:, 3:] + 1.5 * share * moment
    covariance = _with_wings_in_step(body, usual.in_wing, covariance)
    spread = np.sqrt(np.diag(covariance)) + 0.05
    return Prior(
        mean,
        np.linalg.inv(covariance),
        usual.limit_axes,
        usual.least_bends,
        np.r_[ROOT_VELOCITY, VELOCITY * spread],
        np.r_[ROOT_ACCELERATION, ACCELERATION * spread],
    )


def _with_wings_in_step(body: Body, in_wing: Bool[np.ndarray, "bone"], covariance: np.ndarray) -> np.ndarray:
    """So the near wing tells of the far one, which it hides."""
    same = np.eye(len(covariance))
    apart = (same - body.mirrored(same.reshape(len(same), -1, 3)).reshape(same.shape)) / 2
    narrowing = same - (1 - WINGS_APART) * apart * in_wing.repeat(3)[:, None]
    return narrowing @ covariance @ narrowing.T
