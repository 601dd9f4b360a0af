"""Left for right, and front for back: what an outline cannot tell apart."""

import numpy as np
from jaxtyping import Bool, Float

from ...kinematics.rotations import MIRROR_POINT, about, exp, log, unit
from ...motion.signals import ramp
from ...schemas.body import Body, Poses
from ...schemas.character import headings
from ...schemas.fit import Fit
from ...schemas.hints import Corrections
from .easing import Change, Seconds, change_between, changed, seconds_from

SEAM_SECONDS = 0.15
PROFILE = np.sin(np.radians(25))


def from_twin(body: Body, told: Corrections) -> Bool[np.ndarray, "frame bone"]:
    """Where a bone takes its twin's turn. A limb that is swapped as the body is turned keeps its own."""
    return told.swapped ^ told.turned[:, None]


def depth_mirror(R_camera_world: Float[np.ndarray, "frame 3 3"]) -> Float[np.ndarray, "frame 3 3"]:
    """I - 2 n n^T for the level line of sight n, so that what is upright stays so."""
    sight = unit(np.cross(R_camera_world[:, 0], [0, 1, 0]))
    return np.eye(3) - 2 * sight[:, :, None] * sight[:, None]


def turns_in_profile(body: Body, fit: Fit, told: Corrections) -> bool:
    """Whether an upright body is told to face the other way while seen from the side. Depth then changes nothing."""
    ahead = fit.T_camera_world[told.turned, :3, :3] @ about(1, headings(fit.poses)[told.turned])[..., 2:]
    return bool(body.is_upright and len(ahead) and np.abs(ahead[:, 2]).mean() < PROFILE)


def with_sides(
    body: Body,
    poses: Poses,
    seconds: Seconds,
    R_camera_world: Float[np.ndarray, "frame 3 3"],
    told: Corrections,
    in_profile: bool,
) -> Poses:
    """To face the other way is to be mirrored in depth, and then left for right, which makes it the same body again.

    `in_profile`, it is to be turned half round, with each limb where its twin was.
    """
    exchanged = from_twin(body, told)
    rotvecs = np.where(exchanged[..., None], body.mirrored(poses.rotvecs), poses.rotvecs)
    if in_profile:
        rotvecs[told.turned] *= [-1, -1, 1]
        turned = log(exp(poses.rotvecs[:, 0]) @ about(1, np.pi))
    else:
        turned = log(depth_mirror(R_camera_world) @ exp(poses.rotvecs[:, 0]) * MIRROR_POINT)
    rotvecs[:, 0] = np.where(told.turned[:, None], turned, poses.rotvecs[:, 0])
    poses = Poses(rotvecs, poses.root)
    return changed(poses, _seams(poses, seconds, exchanged[1:] != exchanged[:-1]))


def contacts_with_sides(
    body: Body, contacts: Bool[np.ndarray, "frame limb"], seconds: Seconds, told: Corrections
) -> Bool[np.ndarray, "frame limb"]:
    """A foot takes its twin's contacts with its turns. At a cut it lets go, as it has another place to get to."""
    exchanged = from_twin(body, told)[:, body.limb_roots]
    states = exchanged + 2 * told.turned[:, None]
    cuts = np.diff(states, axis=0, prepend=states[:1]) != 0
    away = np.column_stack([seconds_from(own, seconds) > SEAM_SECONDS for own in cuts.T])
    return np.where(exchanged, contacts[:, body.limb[body.mirror[body.limb_roots]]], contacts) & away


def _seams(poses: Poses, seconds: Seconds, cut: Bool[np.ndarray, "gap bone"]) -> Change:
    """Each side of a cut goes half of the jump. A cut that mends a jump of the fit leaves none."""
    rotvecs, root = poses.rotvecs, poses.root
    steps = change_between(Poses(rotvecs[:-1], root[:-1]), Poses(rotvecs[1:], root[1:]))
    change = np.zeros((len(seconds), *steps.shape[1:]))
    for gap, bone in np.argwhere(cut):
        beside = [other for other in (gap - 1, gap + 1) if 0 <= other < len(cut) and not cut[other, bone]]
        jump = steps[gap, bone] - (steps[beside, bone].mean(0) if beside else 0)
        since = seconds - seconds[gap : gap + 2].mean()
        change[:, bone] -= np.outer(np.sign(since) * (1 - ramp(np.abs(since), -SEAM_SECONDS, SEAM_SECONDS)), jump)
    return change
