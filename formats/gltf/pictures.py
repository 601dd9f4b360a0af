"""A texture's pixels."""

import io
import warnings

import numpy as np
from jaxtyping import UInt8
from PIL import Image

FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "TGA")
MAX_PIXELS = 8192 * 8192


def decode_picture(data: bytes | memoryview, side: int | None = None) -> UInt8[np.ndarray, "height width rgb"] | None:
    """None for one that is damaged, too large or of another format, such as KTX2. It shrinks to `side` at most."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=FORMATS) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                return None
            if side:
                picture.thumbnail((side, side), Image.Resampling.NEAREST)
            return np.asarray(picture.convert("RGB"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
