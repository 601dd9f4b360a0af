"""The subject's own colours. The rig's play no part."""

import cv2
import numpy as np
from jaxtyping import Int

from ....schemas.frames import Frames
from ....schemas.threads import threaded_map
from ....splatting.crops import Crops
from .paging import per_frame

TOLERANCE_LAB = np.array([8, 5, 5], np.float32)
"""What a point may show from frame to frame: as it turns, its lightness changes more than its hue."""
COLOUR_STEP = 1 / 6
"""Of that. The compiled code holds this number too."""


def filmed_colours(pictures: Frames, masks: Frames, crops: Crops) -> Int[np.ndarray, "frame row column lab"]:
    """The crops at half their size, in COLOUR_STEPs, spread a little past the outline to keep the background out."""

    def of(frame: int, picture: np.ndarray, mask: np.ndarray) -> np.ndarray:
        lab = cv2.cvtColor(crops.cut(frame, picture).astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
        inside = (crops.cut(frame, mask.view(np.uint8) * np.uint8(255)) / np.float32(255))[..., None] ** 4
        layers = cv2.resize(np.dstack([lab * inside, inside]), (crops.side // 2,) * 2, interpolation=cv2.INTER_AREA)
        layers = layers + 0.1 * cv2.GaussianBlur(layers, (0, 0), 1.5)
        lab = layers[..., :3] / (layers[..., 3:] + 1e-6)
        return np.round(lab / TOLERANCE_LAB / COLOUR_STEP).clip(-127, 127).astype(np.int8)

    found = threaded_map(lambda frame: of(frame, pictures[frame], masks[frame]), range(len(masks)))
    return per_frame(len(masks), (crops.side // 2, crops.side // 2, 3), np.int8, found)
