"""Joints that are pinned, or hold still."""

import numpy as np
from jaxtyping import Bool

from ...motion.signals import stretches
from ...schemas.body import Body, Poses
from ...schemas.hints import Corrections
from .easing import Seconds, around
from .reaching import Goals


def pinned(told: Corrections) -> Bool[np.ndarray, "frame bone"]:
    marked = np.zeros(told.held.shape, bool)
    marked[told.pin_frames, told.pin_bones] = True
    return marked


def pin_spans(told: Corrections, seconds: Seconds) -> Bool[np.ndarray, "frame bone"]:
    """The frames that each joint's pins change."""
    spans = np.zeros(told.held.shape, bool)
    for frame, bone, own in zip(told.pin_frames, told.pin_bones, told.pin_spans, strict=True):
        spans[:, bone] |= own if own.any() else around(np.arange(len(seconds)) == frame, seconds)
    return spans


def hold_goals(body: Body, poses: Poses, told: Corrections) -> Goals:
    """Where the joint is pinned within the stretch, or else where it is on average."""
    places, pins = body.joint_points(poses), pinned(told)
    for bone in np.flatnonzero(told.held.any(0)):
        for frames in stretches(told.held[:, bone]):
            path, sure = places[frames, bone], pins[frames, bone]
            places[frames, bone] = (path[sure] if sure.any() else path).mean(0)
    return Goals(told.held, places, np.zeros_like(places))
