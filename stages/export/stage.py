"""The export stage."""

from dataclasses import replace

import numpy as np

from ...formats.timing import at_rate
from ...schemas.character import Character
from ...schemas.footage import Footage
from ...schemas.motion import Export, Motion, Overlay
from ...schemas.rig import Clip
from ...schemas.settings.export import ExportSettings
from .mirror import mirrored


def export(
    character: Character, motion: Motion, footage: Footage, overlay: Overlay, settings: ExportSettings
) -> Export:
    """The preview shows the motion as filmed, so that it can be compared with the footage."""
    finished = finish(character, motion.clip, settings)
    if not settings.preview:
        return finished
    from .preview import preview_video  # Retargeting has no use for its slow imports.

    return replace(finished, preview_mp4=np.frombuffer(preview_video(character, motion, footage, overlay), np.uint8))


def finish(character: Character, clip: Clip, settings: ExportSettings) -> Export:
    """With no preview."""
    clip = replace(clip, name=settings.clip_name, seconds=clip.seconds - clip.seconds[0])
    clip = at_rate(clip, settings.fps) if settings.fps else clip
    return Export(mirrored(character, clip) if settings.mirror else clip, settings.tolerance, np.zeros(0, np.uint8))
