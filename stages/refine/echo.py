"""A leg that is long out of sight does what its twin does half a stride away, or it does a whole stride away."""

import numpy as np
from jaxtyping import Float, Int
from scipy.ndimage import gaussian_filter1d

from ...schemas.body import Body, Poses

HIDDEN = (0.25, 0.5)
"""Seen less than the first of these, a leg is all echo; more than the second, all as filmed."""
BLINK_SECONDS, LONGEST_STEP_SECONDS = 0.2, 2.0
MOST_STEPS, FADING = 4, 0.2
"""An echo comes from up to so many steps away, and counts this much less for each."""
AGREEMENT = 0.4
"""How well the seen feet must repeat their twins, or there is no gait."""


def echoed(
    body: Body, poses: Poses, seconds: Float[np.ndarray, "frame"], seen: Float[np.ndarray, "frame bone"]
) -> Poses:
    if len(body.legs) < 2:
        return poses
    count, lapse, own = len(seconds), float(np.median(np.diff(seconds))), body.limb[:, None] == body.legs
    shown = np.interp(gaussian_filter1d(seen @ own / own.sum(0), BLINK_SECONDS / lapse, axis=0), HIDDEN, (0, 1))
    twin = own[body.mirror[body.limb_roots[body.legs]]].argmax(1)
    lag = _half_stride(body, poses, shown, twin, lapse)
    if lag is None:
        return poses
    total, (weight, surest) = np.zeros_like(poses.rotvecs), np.zeros((2, *seen.shape))
    for steps in np.r_[-MOST_STEPS:0, 1 : MOST_STEPS + 1]:
        source = np.arange(count) + steps * lag
        inside = source.clip(0, count - 1)
        then, legs = (body.mirrored(poses.rotvecs), twin) if steps % 2 else (poses.rotvecs, slice(None))
        # Faded towards the clip's ends, so that an echo does not stop with a jerk.
        fade = np.clip(np.minimum(source, count - 1 - source) * lapse / BLINK_SECONDS, 0, 1)
        trust = shown[inside][:, legs] @ own.T * fade[:, None]
        near = trust * FADING ** abs(steps)
        total, weight, surest = total + near[..., None] * then[inside], weight + near, np.maximum(surest, trust)
    share, echo = (1 - shown) @ own.T * surest, total / np.maximum(weight, 1e-9)[..., None]
    return Poses(poses.rotvecs + share[..., None] * (echo - poses.rotvecs), poses.root)


def _half_stride(
    body: Body, poses: Poses, shown: Float[np.ndarray, "frame leg"], twin: Int[np.ndarray, "leg"], lapse: float
) -> int | None:
    """The frames after which each seen foot is as far forward as its twin was: 2 a . b / (a . a + b . b) is highest."""
    rotvecs, of_leg = poses.rotvecs.copy(), body.sole_limb[:, None] == body.legs
    rotvecs[:, 0] = 0
    forward = body.sole_points(Poses(rotvecs, 0 * poses.root))[..., 2] @ of_leg / of_leg.sum(0)
    forward -= (forward * shown + (forward * shown)[:, twin]).sum(0) / ((shown + shown[:, twin]).sum(0) + 1e-9)

    def agreement(lag: int) -> float:
        a, b, weights = forward[lag:], forward[:-lag, twin], shown[lag:] * shown[:-lag, twin]
        return 2 * (a * b * weights).sum() / (((a * a + b * b + 1e-4) * weights).sum() + 1e-3)

    lags = range(max(round(BLINK_SECONDS / lapse), 1), min(round(LONGEST_STEP_SECONDS / lapse), len(shown) // 2) + 1)
    lag = max(lags, key=agreement, default=None)
    return lag if lag and agreement(lag) > AGREEMENT else None
