"""Tells from the background how the camera turns, and what lens it has."""

import numpy as np
from jaxtyping import Float

from ...kinematics.rotations import about, log, nearest_rotation
from ...schemas.camera import Camera, rays
from ...schemas.correspondence import Tracks
from ...schemas.frames import Frames
from ...splatting.crops import boxes

FEWEST_TRACKS = 20
UNTRACKED = 0.002
"""Radians by which a turning camera may miss the tracks; more, and the background itself is changing."""
STILL = 0.15
"""Pixels a frame."""
USUAL_PITCH = (0.2, 0.3)


def find_handling(background: Tracks, masks: Frames, guess: float) -> Camera:
    """A camera either turns on the spot or is carried along; only a turning one says much about its focal length."""
    height, width = masks.shape[1:]
    centre = np.array([width, height]) / 2
    start, trust = background.pixels[:-1] - centre, background.trust[:-1, 0].astype(float)
    end, usable = start + background.flow[:-1, 0], (trust > 0.5).sum(1) >= FEWEST_TRACKS
    turns, good = np.tile(np.eye(3), (len(start), 1, 1)), (trust > 0.5) & usable[:, None]
    focal, handling = guess, "unknown"
    if usable.mean() > 0.5 and np.quantile(np.linalg.norm(end - start, axis=-1)[good], 0.7) < STILL:
        handling = "still"
    elif usable.mean() > 0.5:
        focals = guess * np.geomspace(0.5, 3, 13)
        fits = (_turns(start, end, trust, candidate) for candidate in focals)
        rotations, misses = map(np.array, zip(*((R, np.quantile(miss[good], 0.7)) for R, miss in fits), strict=True))
        carried_miss = np.quantile(_carried_misses(start, end, trust)[good], 0.7)
        if misses.min() > 4 * carried_miss + 0.25:
            handling = "carried" if carried_miss < 0.3 else "unknown"
        elif misses.min() < UNTRACKED * guess:
            best = int(np.argmin(np.log(misses + 0.03) + 0.15 * np.log(focals / guess) ** 2))
            focal, turns[usable], handling = focals[best], rotations[best, usable], "turns"
    R_camera_first = [np.eye(3)]
    for turn in turns:
        R_camera_first.append(turn @ R_camera_first[-1])
    R_camera_steady = np.array(R_camera_first) @ R_camera_first[len(turns) // 2].T
    if handling == "carried":
        box = boxes(masks)[:-1]
        below = good & (background.pixels[:-1, :, 1] > box[:, 1:2] + 0.6 * box[:, 3:])
        pitch, spread = _pitch_from_floor(rays(start, focal), rays(end, focal), below)
    else:
        pitch, spread = _pitch_from_pan(R_camera_steady)
    share = USUAL_PITCH[1] ** 2 / (USUAL_PITCH[1] ** 2 + spread**2)
    pitch, spread = USUAL_PITCH[0] + share * (pitch - USUAL_PITCH[0]), spread * np.sqrt(share)
    return Camera(float(focal), centre, R_camera_steady, handling, background, float(pitch), float(spread))


def _pitch_from_pan(R_camera_steady: Float[np.ndarray, "frame 3 3"]) -> tuple[float, float]:
    """A camera pans about the vertical, so the axis of a long, clean pan tells how it is tilted."""
    rotvecs = log(R_camera_steady)
    _, sizes, axes = np.linalg.svd(rotvecs, full_matrices=False)
    x, y, z = axes[0] * np.sign(axes[0, 1])
    wobble = (sizes[1] + 0.002 * np.sqrt(len(rotvecs))) / (sizes[0] + 1e-9)
    return float(np.arctan2(z, y)), float(0.03 + 3 * wobble + 3 * abs(x))


def _pitch_from_floor(before: np.ndarray, after: np.ndarray, on_floor: np.ndarray) -> tuple[float, float]:
    """The tilt at which the floor's tracks, laid on the floor, all take the same step. It is as unsure as the lens."""
    frames, pitches, scatters = np.flatnonzero(on_floor.sum(1) >= FEWEST_TRACKS), np.radians(np.arange(-5, 70)), []
    if not len(frames):
        return 0.0, 10.0
    frames = frames[:: 1 + len(frames) // 16]
    for pitch in pitches:
        start, end = (ways[frames] @ about(0, -pitch).T for ways in (before, after))
        start, end = (ways[..., ::2] / np.maximum(ways[..., 1:2], 1e-3) for ways in (start, end))
        steps = [(b - a)[seen] for a, b, seen in zip(start, end, on_floor[frames], strict=True)]
        apart = [
            np.linalg.norm(step - np.median(step, axis=0), axis=1) / (np.linalg.norm(step, axis=1) + 1e-9)
            for step in steps
        ]
        scatters.append(np.median(np.concatenate(apart)))
    best = int(np.argmin(scatters))
    return float(pitches[best]), float(0.03 + 0.35 * abs(pitches[best]) + 3 * scatters[best])


def _turns(start: np.ndarray, end: np.ndarray, trust: np.ndarray, focal: float) -> tuple[np.ndarray, np.ndarray]:
    """The robustly best rotation from each frame to the next, and the pixels by which it misses each track."""
    before, after, miss = rays(start, focal), rays(end, focal), np.zeros(trust.shape)
    turns = np.empty(0)
    for scale in (8, 4, 2, 1, 0.5, 0.5):
        turns = nearest_rotation((after * (trust / (scale**2 + miss**2))[..., None]).swapaxes(1, 2) @ before)
        miss = focal * np.linalg.norm(before @ turns.swapaxes(1, 2) - after, axis=-1)
    return turns, miss


def _carried_misses(start: np.ndarray, end: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """A camera that moves without turning sends all tracks along lines through one point e: e . (a x b) = 0."""
    scale = np.abs(start).max()
    before, after = (np.concatenate([at / scale, np.ones((*at.shape[:-1], 1))], axis=-1) for at in (start, end))
    lines, miss = np.cross(before, after), np.zeros(trust.shape)
    for _ in range(5):
        epipole = np.linalg.eigh((lines * (trust / (0.25 + miss**2))[..., None]).swapaxes(1, 2) @ lines)[1][..., 0]
        slope = np.linalg.norm(np.cross(epipole[:, None], before)[..., :2], axis=-1)
        miss = scale * np.abs(lines @ epipole[..., None])[..., 0] / np.maximum(slope, 1e-6)
    return miss
