"""Reads mask pictures."""

import io
import re
from pathlib import Path

import av
import cv2
import numpy as np
from jaxtyping import Bool

from ..schemas.errors import InputError

_JPEG = (".jpg", ".jpeg")
_PICTURES = (".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", *_JPEG)


def list_masks(folder: Path) -> list[Path]:
    """The folder's pictures in natural order, 2.png before 10.png, without hidden and other files."""
    try:
        files = [path for path in folder.iterdir() if path.suffix.lower() in _PICTURES and path.name[0] != "."]
    except OSError as error:
        raise InputError(f"{folder}: cannot be read as a folder of masks ({error.strerror})") from error
    return sorted(files, key=_natural_order)


def read_mask(path: Path) -> Bool[np.ndarray, "height width"]:
    """True where the picture is not transparent or, if it has no transparency, not black."""
    try:
        content = path.read_bytes()
        picture = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    except (OSError, cv2.error) as error:
        raise InputError(f"{path}: cannot be read as a picture") from error
    if picture is None:
        raise InputError(f"{path}: cannot be read as a picture")
    picture = np.atleast_3d(picture)
    if picture.shape[2] == 4 and not picture[..., 3].all():
        return picture[..., 3] > 0
    level = picture[..., :3].max(axis=2)
    if path.suffix.lower() in _JPEG:
        return level > level.max() / 2  # JPEG's ringing makes the black beside an edge non-zero.
    if level.all() and content[1:4] == b"PNG" and content[25] == 3:
        return _palette_indices(content) > 0
    return level > 0


def _palette_indices(png: bytes) -> np.ndarray:
    """For label maps that show their background, index 0, in a colour. OpenCV gives only the colours."""
    with av.open(io.BytesIO(png), "r") as container:
        return next(container.decode(video=0)).to_ndarray()[0]


def _natural_order(path: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name
