"""The decode stage: a video file to upright frames and their times."""

from pathlib import Path

import numpy as np

from ..formats.video import check_video, read_video, require_length
from ..schemas.footage import Footage
from ..schemas.progress import track
from ..schemas.settings.decode import DecodeSettings


def decode(video: Path, settings: DecodeSettings) -> Footage:
    count = check_video(video, settings)
    frames, seconds, scale = np.empty(0, np.uint8), [], 1.0
    # A stream that starts between key frames yields fewer frames than it has packets.
    for index, decoded in zip(track(range(count), "Decoding"), read_video(video, settings.max_side), strict=False):
        picture, time, scale = decoded
        if index == 0:
            frames = np.empty((count, *picture.shape), np.uint8)
        frames[index] = picture
        seconds.append(time)
    require_length(video, len(seconds))
    return Footage(frames[: len(seconds)], np.array(seconds) - seconds[0], scale)
