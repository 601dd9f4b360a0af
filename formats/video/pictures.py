"""Reads a folder of pictures as a video."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from ...schemas.errors import InputError
from .timeline import Decoded, Timeline, fitted

_ASPECT_TOLERANCE = 0.02


def read_pictures(files: list[Path], timeline: Timeline, max_side: int) -> Iterator[Decoded]:
    first = None
    for frame in timeline.kept:
        picture = read_picture(files[frame])
        first = first or picture.size
        if not same_aspect(picture.size, first):
            sizes = "{} x {}".format(*picture.size), "{} x {}".format(*first)
            raise InputError(f"{files[frame]}: a picture of {sizes[0]} among pictures of {sizes[1]}")
        size, scale = fitted(*first, max_side)
        yield np.asarray(picture.resize(size, Image.Resampling.BOX)), float(timeline.seconds[frame]), scale


def read_picture(path: Path) -> Image.Image:
    """Upright, as RGB or RGBA of 8 bits."""
    try:
        with Image.open(path) as stored:
            picture = ImageOps.exif_transpose(stored)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: cannot be read as a picture") from error
    if picture.mode.startswith("I"):  # Pillow would clip grey of 16 bits, not scale it.
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    return picture.convert("RGBA" if picture.has_transparency_data else "RGB")


def same_aspect(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    return abs(one[0] / one[1] * other[1] / other[0] - 1) <= _ASPECT_TOLERANCE
