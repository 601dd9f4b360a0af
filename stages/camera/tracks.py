"""Corners tracked in the background."""

from itertools import pairwise

import cv2
import numpy as np

from ...schemas.correspondence import Tracks
from ...schemas.footage import Footage, Masks
from ...schemas.progress import track
from ...schemas.threads import threaded_map

CORNERS = 240


def background_tracks(footage: Footage, masks: Masks) -> Tracks:
    """Corners away from the subject, followed into the next frame only."""
    count, reach = len(footage.frames), max(footage.frames.shape[1:3]) // 40 + 1
    tracks, options = Tracks.empty(count, CORNERS), {"winSize": (17, 17), "maxLevel": 4}

    def in_grey(frame: int) -> tuple[int, np.ndarray, np.ndarray]:
        return frame, cv2.cvtColor(footage.frames[frame], cv2.COLOR_RGB2GRAY), masks.subject[frame][::2, ::2]

    def follow(neighbours: tuple[tuple, tuple]) -> None:
        (frame, this, subject), (_, following, later) = neighbours
        # A corner need only be found roughly, so half the size will do.
        near_subject = cv2.dilate((subject | later).view(np.uint8), np.ones((reach // 2 + 1,) * 2))
        start = cv2.goodFeaturesToTrack(cv2.pyrDown(this), CORNERS, 0.002, 0.7 * reach, mask=1 - near_subject)
        if start is None:
            return
        start *= 2
        end, found, _ = cv2.calcOpticalFlowPyrLK(this, following, start, None, **options)  # pyright: ignore
        back, returned, _ = cv2.calcOpticalFlowPyrLK(following, this, end, None, **options)  # pyright: ignore
        astray = np.linalg.norm(back - start, axis=-1)[:, 0] / 0.5
        tracks.pixels[frame, : len(start)], tracks.valid[frame, : len(start)] = start[:, 0] + 0.5, True
        tracks.flow[frame, 0, : len(start)] = (end - start)[:, 0]
        tracks.trust[frame, 0, : len(start)] = np.minimum(found, returned)[:, 0] * np.exp(-(astray**2) / 2)

    list(threaded_map(follow, pairwise(map(in_grey, track(range(count), "Following the background")))))
    return tracks
