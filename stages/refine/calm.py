"""Takes the fit's jitter out, most of all where the camera saw least."""

import numpy as np
from jaxtyping import Float
from scipy import sparse
from scipy.ndimage import gaussian_filter1d

from ...kinematics.differences import difference, solve
from ...kinematics.rotations import about, continuous, exp, log
from ...schemas.body import TRUNK, Body, Poses
from ...schemas.character import headings

HARMONICS, SLOWEST = 4.5, 3.5
"""Kept are the frequencies up to this multiple of the movement's own, and at least up to this many a second."""
DOUBTED = 0.7
"""The share of sideways sway that is left out of a film taken squarely from the side."""
SIDEWAYS = (0.4, 0.9)
"""Between these shares of sideways movement, a turn comes to count as sway."""
REAL_SWAY = 0.2
"""Radians, as a standard deviation. So much is no error, but a kick or a turn."""
UNSEEN = 0.4
"""For a bone that was never seen, this share of that."""


def low_pass(values: Float[np.ndarray, "frame *value"], cycles_a_frame: float) -> np.ndarray:
    """Minimises |x - values|^2 + w |third difference of x|^2, with w such that this frequency is halved."""
    count = len(values)
    if count < 5 or cycles_a_frame >= 0.5:
        return values
    jerk = difference(count, 3)
    system = sparse.eye_array(count) + jerk.T @ jerk / (2 * np.sin(np.pi * cycles_a_frame)) ** 6
    return solve(system, values.reshape(count, -1)).reshape(values.shape)


def calmed(
    body: Body, poses: Poses, seconds: Float[np.ndarray, "frame"], seen: Float[np.ndarray, "frame bone"]
) -> Poses:
    lapse, turned, rotvecs = float(np.median(np.diff(seconds))), headings(poses), poses.rotvecs.copy()
    rotvecs[:, 0] = log(about(1, -turned) @ exp(rotvecs[:, 0]))
    rotvecs = continuous(rotvecs)
    points = body.thinned(500).points(Poses(rotvecs, 0 * poses.root))
    swing = points - gaussian_filter1d(points, 0.5 / lapse, axis=0)
    own = np.sqrt(np.mean(np.diff(swing, axis=0) ** 2) / (np.mean(swing**2) + 1e-12)) / (2 * np.pi)
    cutoff = max(HARMONICS * own, SLOWEST * lapse)

    shown = gaussian_filter1d(seen, 0.1 / lapse, axis=0)[..., None]
    rotvecs = shown * low_pass(rotvecs, cutoff) + (1 - shown) * low_pass(rotvecs, UNSEEN * cutoff)
    rotvecs[:, 0] = log(about(1, low_pass(turned, cutoff)) @ exp(rotvecs[:, 0]))
    return Poses(rotvecs, low_pass(poses.root, cutoff))


def flattened(body: Body, poses: Poses, R_camera_world: Float[np.ndarray, "frame 3 3"], depth_seen: float = 0) -> Poses:
    """From the side, swaying towards the camera hardly shows, so much of what the fit has of it is error."""
    if not len(body.legs):
        return poses
    heading, rotvecs = about(1, headings(poses)), poses.rotvecs.copy()
    side_on = (1 - depth_seen) * np.mean((R_camera_world @ heading)[:, 2, 0] ** 4)
    rotvecs[:, 0] = log(heading.swapaxes(1, 2) @ exp(rotvecs[:, 0]))
    sways = np.interp(_sideways_shares(body, rotvecs)[:, 1:], SIDEWAYS, (0, 1))
    sways *= ((body.limb == TRUNK) | np.isin(body.limb, body.legs))[:, None]
    sway = (rotvecs - rotvecs.mean(0))[..., 1:]
    rotvecs[..., 1:] -= DOUBTED * side_on * sways * sway / (1 + (sway.std(0) / REAL_SWAY) ** 4)
    rotvecs[:, 0] = log(heading @ exp(rotvecs[:, 0]))
    return Poses(rotvecs, poses.root)


def _sideways_shares(body: Body, rotvecs: Float[np.ndarray, "frame bone 3"]) -> Float[np.ndarray, "bone axis"]:
    """How much of the skin's movement is sideways as each bone turns. A sprawled leg walks by turning about y."""
    some, usual = body.thinned(500), Poses(np.median(rotvecs, axis=0)[None], np.zeros((1, 3)))
    levers = some.points(usual)[0] - body.joint_points(usual)[0, :, None]
    axes = body.matrices(usual)[0, :, :3, :3].mT
    squares = np.cross(axes[:, :, None], levers[:, None]) ** 2 * body.below[:, None, some.surface.bones[:, 0], None]
    return squares[..., 0].sum(-1) / (squares.sum((-1, -2)) + 1e-12)
