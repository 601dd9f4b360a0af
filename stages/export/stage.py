"""The export stage."""

from dataclasses import replace

import numpy as np

from ...formats.gltf import add_clip
from ...formats.video import encode_video
from ...schemas.footage import Footage
from ...schemas.motion import Export, Motion, Overlay
from ...schemas.rig import Rig
from ...schemas.settings.export import ExportSettings
from .preview import preview_frames, shown_frames


def export(rig: Rig, motion: Motion, footage: Footage, overlay: Overlay, settings: ExportSettings) -> Export:
    glb = add_clip(rig, replace(motion.clip, name=settings.clip_name))
    frames = preview_frames(rig, motion, footage, overlay)
    mp4 = encode_video(frames, shown_frames(motion, footage)[1]) if settings.preview else b""
    return Export(np.frombuffer(glb, np.uint8), np.frombuffer(mp4, np.uint8))
