"""Says when a fit has probably failed, where, and the likely causes."""

from collections.abc import Mapping, Sequence

import numpy as np
from jaxtyping import Float
from scipy.ndimage import label

from ....schemas.frames import Frames, areas
from .signs import Signs

SMALL = 40
"""The root of the subject's area, in pixels, under which its limbs are a few pixels wide."""
OFTEN = 0.25
CUT = 0.1
"""A subject is cut off where the picture's edge runs through it for this share of its size."""
UNLIKE, WHOLLY_UNLIKE = 0.1, 0.25
"""Shares of the outline."""
FAILED = 0.15
"""Of the mean confidence."""
ADRIFT = {"outline": 8.0, "colours": 0.06}
"""A body that costs more in both, for each unit of weight, fits badly and slides over the subject's skin. One that is
merely unlike the subject keeps its colours."""
MISMATCHED = 0.8
"""For each unit of weight: the outline may be right, but parts do not lie on what they look like."""
UNSETTLED = 0.4
SLIDING = 1.0
"""Both of the movement's variance."""
HIDDEN = 0.03
"""Of the skin."""


def doubts(
    masks: Frames,
    signs: Signs,
    confidence: Float[np.ndarray, "frame limb"],
    costs: Mapping[str, float],
    is_person: bool,
    weakest: str,
    first_frame: int,
) -> tuple[str, ...]:
    """`costs` are the terms' in a mean frame, for each unit of weight."""
    sizes = np.sqrt(areas(masks))
    present, causes = sizes > 0, []
    rows = [0] if is_person else [0, -1]  # A person may be filmed from the waist up.
    on_edge = np.array([mask[rows].sum() + mask[:, [0, -1]].sum() for mask in masks])
    if (cut := np.mean(on_edge > CUT * sizes)) > OFTEN:
        causes.append(f"the subject is cut off by the picture's edge in {cut:.0%} of the frames; film it whole")
    if (absent := np.mean(~present)) > OFTEN:
        causes.append(f"the subject is missing from {absent:.0%} of the frames; trim the video with --start and --end")
    if (size := np.median(sizes[present])) < SMALL:
        causes.append(f"the subject is too small, about {size:.0f} pixels across; film it closer")
    if (behind := signs.hidden > HIDDEN).mean() > OFTEN / 2:
        first, last = first_frame + np.flatnonzero(behind)[[0, -1]]
        causes.append(
            f"occlusion: something hides part of the subject in {behind.sum()} frames from {first} to {last}, where "
            "that part is guessed; correct it with `rotorig edit`, or trim the video with --start and --end"
        )
    # A person's clothes, and what they carry, are unexplained and do no harm.
    if (unlike := 0 if is_person else signs.unexplained[present].mean()) > UNLIKE:
        causes.append(
            f"{unlike:.0%} of the outline is unexplained: the subject has other limbs than the rig, carries "
            "something, or curls up; mend the masks with --mend, or fit a more alike rig with --via"
        )
    is_adrift = not is_person and all(costs.get(name, 0) > most for name, most in ADRIFT.items())
    is_mismatched, is_unsettled = costs.get("matches", 0) > MISMATCHED, signs.unsettled > UNSETTLED
    is_sliding = not is_person and signs.sliding > SLIDING  # A person's clothes slide too.
    is_still = not is_person and signs.is_still  # Landmarks follow a mere wave of the hand.
    is_wrong = is_adrift or is_mismatched or is_unsettled or is_sliding or is_still
    if confidence.mean() > FAILED and unlike < WHOLLY_UNLIKE and not is_wrong:
        return tuple(causes)
    verdict = f"the fit has probably failed (confidence {confidence.mean():.2f}), most of all for {weakest}"
    if is_person:
        guess = "the person's joints are hard to make out; correct them with `rotorig edit`"
    elif is_still:
        guess = "the subject moves less than the fit errs; choose a livelier part with --start and --end"
    elif is_unsettled:
        guess = "very different movements fit the footage about as well; add --views, or correct it with `rotorig edit`"
    elif is_sliding:
        guess = (
            "a part spins, or moves in front of the body, and the fit does not follow; correct it with `rotorig edit`"
        )
    else:
        guess = "the subject's posture is far from the rig's; fit a more alike rig with --via, or try `rotorig edit`"
    return (verdict, *causes) if causes else (f"{verdict}: {guess}",)


def weakest_stretch(confidence: Float[np.ndarray, "frame limb"], limbs: Sequence[str], first_frame: int) -> str:
    """The least sure limb, and the frames about its worst in which it is less sure than usual."""
    limb = int(confidence.mean(0).argmin())
    own = confidence[:, limb]
    stretches = label(own <= own.mean() + 1e-9)[0]  # pyright: ignore[reportIndexIssue]
    frames = first_frame + np.flatnonzero(stretches == stretches[own.argmin()])
    return f"{limbs[limb]!r} in frames {frames[0]} to {frames[-1]}"
