"""Which files make a video."""

import re
from pathlib import Path

from ...schemas.errors import InputError

VIDEO_ENDINGS = (
    *(".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi", ".gif", ".apng", ".3gp"),
    *(".mts", ".m2ts", ".ts", ".mpg", ".mpeg", ".mxf", ".wmv", ".flv", ".ogv"),
)
"""What counts as a video among other files. One that the user names is read whatever its ending."""
PICTURE_ENDINGS = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".tga", ".pgm", ".ppm")


def video_files(path: Path) -> list[Path]:
    """The file itself, or a folder's pictures in order."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{path}: {'not a video file' if path.exists() else 'no such file'}")
    if not (pictures := list_pictures(path)):
        raise InputError(f"{path}: the folder holds no PNG, JPEG, TIFF, BMP, WebP or TGA pictures to use as a video")
    return pictures


def list_pictures(folder: Path) -> list[Path]:
    """In natural order, 2.png before 10.png, without hidden and other files."""
    try:
        files = [path for path in folder.iterdir() if path.suffix.lower() in PICTURE_ENDINGS and path.name[0] != "."]
    except OSError as error:
        raise InputError(f"{folder}: cannot be read as a folder of pictures ({error.strerror})") from error
    return sorted(files, key=_natural_order)


def _natural_order(path: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name
