"""The export stage."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ...formats.timing import at_rate
from ...motion.channels import splined
from ...motion.path import Path, floor_moves
from ...motion.signals import resample
from ...schemas.character import Character
from ...schemas.footage import Footage
from ...schemas.motion import Export, Motion, Overlay
from ...schemas.settings.export import ExportSettings

ON_FLOOR, NEARBY = 0.03, 0.5
"""In the character's sizes."""


def export(
    character: Character, motion: Motion, footage: Footage, overlay: Overlay, settings: ExportSettings
) -> Export:
    finished = prepare(character, motion, settings)
    if not settings.preview:
        return finished
    from .preview import preview_video  # Retargeting has no use for its slow imports.

    mp4 = preview_video(character, motion, footage, overlay, settings.preview_height)
    return replace(finished, preview_mp4=np.frombuffer(mp4, np.uint8))


def prepare(character: Character, motion: Motion, settings: ExportSettings) -> Export:
    """With no preview."""
    clip = replace(motion.clip, name=settings.clip_name, seconds=motion.clip.seconds - motion.clip.seconds[0])
    motion = replace(motion, clip=clip)
    motion = _at_rate(motion, settings.fps) if settings.fps else motion
    root = None if motion.path is None else _root(character, motion.path)
    asked = {"root_bone": settings.root_bone, "clip_only": settings.clip_only}
    return Export(
        motion.clip, settings.tolerance, np.zeros(0, np.uint8), motion.locomotion, root, **asked, notes=_notes(motion)
    )


def _notes(motion: Motion) -> tuple[str, ...]:
    """A game needs the speed of a loop, and of a clip that leaves its travel to the game."""
    told, seconds = motion.locomotion, motion.clip.seconds
    is_on_the_spot = motion.path is not None and not motion.path[:, :2].any()
    if not (told and (told.loop or (is_on_the_spot and told.speed))):
        return ()
    return (f"the clip has {len(seconds)} frames, {seconds[-1]:.3g} s, ground speed {told.speed:.3g} units a second",)


def _at_rate(motion: Motion, fps: float) -> Motion:
    """A loop is stretched to a whole number of frames, since a longer or shorter last one would jolt at the seam."""
    old, clip, told = motion.clip.seconds, at_rate(motion.clip, fps), motion.locomotion
    taken = np.append(clip.seconds[:-1], old[-1])
    if told and told.loop:
        stretch = float(clip.seconds[-1] / old[-1])
        taken = clip.seconds / stretch
        clip = replace(splined(motion.clip, taken), seconds=clip.seconds)
        steps = tuple(replace(step, down=step.down * stretch, up=step.up * stretch) for step in told.footfalls)
        told = replace(told, speed=told.speed / stretch, footfalls=steps)
    path = None if motion.path is None else resample(motion.path, old, taken)
    return replace(motion, clip=clip, path=path, locomotion=told)


def _root(character: Character, path: Path) -> Float[np.ndarray, "frame 4 4"]:
    """It rests at the world's origin if the character stands there, and otherwise on the floor under its middle."""
    body, T_body_world = character.body, np.linalg.inv(character.T_world_body)
    origin, under, rest = T_body_world[:3, 3], body.joints[0] * [1, 0, 1], np.eye(4)
    if abs(origin[1]) > ON_FLOOR or np.linalg.norm(origin - under) > NEARBY:
        rest[:, 3] = character.T_world_body @ np.append(under, 1)
    return character.T_world_body @ floor_moves(body, path) @ T_body_world @ rest
