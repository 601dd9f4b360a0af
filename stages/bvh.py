"""The stage that writes the finished clip as BVH."""

import numpy as np

from ..formats.bvh import to_bvh
from ..schemas.file import File
from ..schemas.motion import Motion
from ..schemas.rig import Rig


def bvh(rig: Rig, motion: Motion) -> File:
    return File(np.frombuffer(to_bvh(rig, motion.clip), np.uint8))
