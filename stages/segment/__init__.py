"""The segment stage: the subject's mask in each frame, found by SAM 2.1 or BlazePose, or given by the user."""

from .automatic import expect, segment
from .given import masks_from_folder, mended

__all__ = ["expect", "masks_from_folder", "mended", "segment"]
