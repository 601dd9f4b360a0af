"""Four panels side by side: the footage, the fit on the footage, and the untouched character from two sides."""

from collections.abc import Iterator

import cv2
import numpy as np
from jaxtyping import Float, UInt8

from ...formats.video import encode_video
from ...schemas.character import Character
from ...schemas.footage import Footage
from ...schemas.motion import Motion, Overlay
from ...schemas.progress import track
from ...schemas.threads import threaded_map
from .discs import draw_discs
from .studio import Studio

WIDEST = 1.6
"""The footage is scaled to fit a box of the given height, and so many times as wide."""
QUARTER_TURN = np.pi / 2
"""From there an error in depth shows."""


def preview_video(character: Character, motion: Motion, footage: Footage, overlay: Overlay, height: int) -> bytes:
    return encode_video(preview_frames(character, motion, footage, overlay, height), shown_frames(motion, footage)[1])


def shown_frames(motion: Motion, footage: Footage) -> tuple[list[int], Float[np.ndarray, "frame"]]:
    """The frames of the footage that the clip spans, and their times from the first of them."""
    seconds = footage.seconds - footage.seconds[motion.first_frame]
    frames = np.flatnonzero((seconds >= 0) & (seconds <= motion.tempo * motion.clip.seconds[-1] + 1e-4))
    return frames.tolist(), seconds[frames]


def preview_frames(
    character: Character, motion: Motion, footage: Footage, overlay: Overlay, most_height: int
) -> Iterator[UInt8[np.ndarray, "height width rgb"]]:
    """One picture for each frame that the clip spans, with the clip's frame that is nearest in time."""
    full_size = np.array(footage.frames.shape[2:0:-1])
    scale = most_height * min(WIDEST / full_size[0], 1 / full_size[1])
    width, height = (max(2 * round(side * scale / 2), 2) for side in full_size)  # H.264 needs even sides
    studio = Studio(character, motion, max(width, height), height)
    aside = Studio(character, motion, height, height, QUARTER_TURN)
    frames, seconds = shown_frames(motion, footage)
    filmed = motion.tempo * motion.clip.seconds
    poses = np.interp(seconds, filmed, np.arange(len(filmed))).round().astype(int)

    def panels(shown: tuple[int, int]) -> np.ndarray:
        pose, frame = shown
        picture = cv2.resize(
            footage.frames[frame], (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        )
        pixels = overlay.pixels[frame] * (width, height) / full_size
        fitted = draw_discs(picture, pixels, overlay.depths[frame], overlay.radii[frame] * scale, overlay.colours)
        vertices = studio.vertices(pose)
        return np.hstack([picture, fitted, studio.picture(pose, vertices), aside.picture(pose, vertices)])

    return threaded_map(panels, zip(poses, track(frames, "Drawing the preview"), strict=True))
