"""The convert stage: a rig and its finished clips as one self-contained file."""

import numpy as np

from ..formats.bvh import to_bvh
from ..formats.fbx_writer import to_fbx
from ..formats.gltf.writer import checked, to_gltf, with_clips
from ..formats.outputs import ENDINGS, ONE_CLIP, USD
from ..formats.thinning import choose_keys
from ..formats.vrma import to_vrma
from ..schemas.errors import InputError
from ..schemas.file import File
from ..schemas.motion import Export
from ..schemas.rig import Rig


def convert(rig: Rig, ending: str, *exports: Export) -> File:
    """`ending` is one of formats.outputs.ENDINGS."""
    ending = ending.lower()
    if ending not in ENDINGS:
        raise InputError(f"{ending!r} is no format that can be written; choose from {', '.join(ENDINGS)}")
    if not exports or (ending in ONE_CLIP and len(exports) > 1):
        raise InputError(f"a {ending} file cannot be made of {len(exports)} clips")
    return File(np.frombuffer(_content(rig, ending, exports), np.uint8))


def _content(rig: Rig, ending: str, exports: tuple[Export, ...]) -> bytes:
    clips = [checked(export.clip) for export in exports]
    if ending == ".bvh":
        return to_bvh(rig, clips[0])
    if ending == ".vrma":
        return to_vrma(rig, clips[0], exports[0].tolerance)
    if ending == ".fbx":
        return to_fbx(rig, clips)
    keys = [choose_keys(rig, export.clip, export.tolerance, whole_poses=ending in USD) for export in exports]
    if ending in USD:
        from ..formats.usd import to_usd  # needs an extra

        return to_usd(rig, clips, [kept[:, 0, 0] for kept in keys], ending)
    document = with_clips(rig, clips, keys)
    return to_gltf(document) if ending == ".gltf" else document.to_glb()
