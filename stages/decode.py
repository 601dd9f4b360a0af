"""The decode stage: a video to upright frames and their times."""

import shutil
import tempfile
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from ..formats.video import Picture, read_video, require_length, timeline_of
from ..formats.video.cuts import Cuts
from ..formats.video.timeline import require_kept
from ..schemas.errors import InputError
from ..schemas.footage import Footage
from ..schemas.frames import Spool
from ..schemas.progress import track
from ..schemas.settings.decode import DecodeSettings

_LISTED_CUTS = 5


def decode(video: Path, settings: DecodeSettings) -> Footage:
    timeline = timeline_of(video, settings)
    require_kept(video, timeline)
    decoded = read_video(video, settings.max_side, timeline)
    if (first := next(decoded, None)) is None:
        raise InputError(f"{video}: no frame of the video can be decoded")
    shape = (len(timeline.kept), *first[0].shape[:2])
    _require_room(video, shape)

    frames, opaque, cuts, seconds = Spool((*shape, 3), np.uint8), None, Cuts(), []
    numbers = track(range(len(frames)), "Decoding")
    for frame, (picture, time, _) in zip(numbers, chain([first], decoded), strict=False):
        alpha = picture[..., 3] if picture.shape[2] == 4 else None
        if alpha is not None and opaque is None and alpha.min() < 128:
            opaque = Spool(shape, bool)
            for earlier in range(frame):
                opaque[earlier] = np.array(True)
        if opaque is not None:
            opaque[frame] = np.array(True) if alpha is None else alpha >= 128
        frames[frame] = picture = np.ascontiguousarray(picture) if alpha is None else _on_white(picture)
        cuts.add(picture)
        seconds.append(time)
    require_length(video, len(seconds))
    for spool in filter(None, [frames, opaque]):
        spool.shape = (len(seconds), *spool.shape[1:])

    stop = timeline.kept.start + len(seconds)
    return Footage(
        frames,
        np.array(seconds) - seconds[0],
        scale=first[2],
        first_frame=timeline.kept.start,
        start=seconds[0],
        notes=_cut_notes([seconds[frame] for frame in cuts.frames()], seconds[-1], settings),
        whole_frames=len(timeline.seconds) if timeline.kept.stop < len(timeline.seconds) else stop,
        opaque=opaque,
    )


def _require_room(video: Path, shape: tuple[int, ...]) -> None:
    folder = tempfile.gettempdir()
    needed, free = 4 * int(np.prod(shape)), shutil.disk_usage(folder).free
    if needed > free:
        raise InputError(
            f"{video}: its frames need {needed / 1e9:.1f} GB in {folder}, which has {free / 1e9:.1f} GB free; "
            "trim it with --start and --end, lower decode.max_side, or set TMPDIR to a larger disk"
        )


def _on_white(picture: np.ndarray) -> Picture:
    picture = np.ascontiguousarray(picture)
    ink = 255 - cv2.cvtColor(picture, cv2.COLOR_RGBA2RGB)
    return 255 - cv2.multiply(ink, cv2.cvtColor(picture[..., 3], cv2.COLOR_GRAY2RGB), scale=1 / 255)


def _cut_notes(cuts: list[float], last: float, settings: DecodeSettings) -> tuple[str, ...]:
    if not cuts:
        return ()
    longest = int(np.argmax(np.diff([settings.start, *cuts, last])))
    start, end = [settings.start, *cuts][longest], [*cuts, settings.end][longest]
    trim = " ".join(f"--{name} {round(time, 3)}" for name, time in (("start", start), ("end", end)) if time)
    times = ", ".join(f"{round(time, 3)} s" for time in cuts[:_LISTED_CUTS])
    more = f" and {len(cuts) - _LISTED_CUTS} more times" if len(cuts) > _LISTED_CUTS else ""
    return (
        f"The video cuts to another shot at {times}{more}, where the motion will jump. For its longest shot: {trim}",
    )
