"""The subject in one picture, and how well a detection agrees with its mask."""

from dataclasses import replace

import cv2
import numpy as np
from jaxtyping import Bool, Float, UInt8

from ...schemas.detection import WINDOW_SIDE, Detection, Window
from ...schemas.landmarks import GIRTHS, JOINTS, PERSON, stick_figure
from ...splatting.crops import resample

FADE = 0.6
"""The share of the background that is greyed out, so that the model attends to the subject."""
GRID_CELLS = 96
BODY = [PERSON.index(f"{side}_{joint}") for joint in JOINTS for side in ("left", "right")]
JUDGED = BODY + [PERSON.index(name) for name in ("nose", "left_ear", "right_ear")]
OVERLAP_SHARE = 0.5
"""Against the model's own confidence, in a detection's quality."""
OFF_THE_MASK = 0.12
"""The distance from the mask, as a share of the root of its area, at which a point counts half."""
STRAY = 0.5
"""The same distance from which a piece of the mask, such as a ball, is no part of the body."""


class Subject:
    def __init__(self, picture: UInt8[np.ndarray, "height width rgb"], mask: Bool[np.ndarray, "height width"]) -> None:
        inside = mask.view(np.uint8)
        self.size = float(np.sqrt(np.count_nonzero(mask)))
        self.bounds = np.array(mask.shape[::-1])
        self.is_cut_off = bool(mask[[0, -1]].sum() + mask[:, [0, -1]].sum() > 0.1 * self.size)
        moments = cv2.moments(inside, True)
        self.centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
        self.outside = cv2.distanceTransform(1 - inside, cv2.DIST_L2, 3) / self.size
        groups = cv2.connectedComponents((self.outside < STRAY / 2).view(np.uint8))[1]
        body = mask & (groups == np.bincount(groups[mask]).argmax())
        self.hull = cv2.convexHull(cv2.findNonZero(body.view(np.uint8)))[:, 0] + 0.5
        grey = FADE * np.clip(self.outside / 0.05, 0, 1).astype(np.float32)
        self.picture = cv2.blendLinear(picture, np.full_like(picture, 128), 1 - grey, grey)
        self._cell = WINDOW_SIDE * self.reach(self.centre) / GRID_CELLS
        self._corner = self.centre - self._cell * GRID_CELLS / 2
        layers = np.dstack([inside, np.ones_like(inside)]) * np.uint8(255)
        grid = resample(layers, self._corner, self._cell * np.eye(2), (GRID_CELLS, GRID_CELLS), (0, 0)) > 127
        self._mask, self._in_picture = grid[..., 0], grid[..., 1]

    def reach(self, centre: Float[np.ndarray, "xy"]) -> float:
        return float(np.linalg.norm(self.hull - centre, axis=1).max())

    def window(self, centre: Float[np.ndarray, "xy"], angle: float, reach: float, mirrored: bool) -> Window:
        """`reach` is a guess, which counts only where the mask cannot tell."""
        seen = self.reach(centre)
        return Window(centre, WINDOW_SIDE * np.clip(reach * self.is_cut_off, seen, 2 * seen), angle, mirrored)

    def judge(self, found: Detection) -> tuple[Detection, float]:
        """With no confidence in points off the mask or the picture; and its quality, which is about 1 when right."""
        in_picture = np.minimum(found.pixels, self.bounds - found.pixels).min(1) > 0
        column, row = found.pixels.clip(0, self.bounds - 1).astype(int).T
        confidence = found.confidence * in_picture / (1 + (self.outside[row, column] / OFF_THE_MASK) ** 2)
        figure = self._figure(found) & self._in_picture
        shared = np.count_nonzero(figure & self._mask)
        overlap = 2 * shared / (np.count_nonzero(figure) + np.count_nonzero(self._mask) + 1)
        counted = in_picture[JUDGED] | (not self.is_cut_off)
        sureness = found.confidence[JUDGED] @ counted / max(counted.sum(), 5)
        return replace(found, confidence=confidence), float(
            (sureness + 2 * OVERLAP_SHARE * overlap) / (1 + 1.6 * OVERLAP_SHARE)
        )

    def _figure(self, found: Detection) -> Bool[np.ndarray, "row column"]:
        """The outline of a person of usual girth in that pose."""
        at = (found.pixels - self._corner) / self._cell - 0.5
        cells_a_metre = np.sqrt(at[BODY].var(0).sum() / (found.guess[BODY, :2].var(0).sum() + 1e-6))
        drawn = np.zeros((GRID_CELLS, GRID_CELLS), np.uint8)
        for start, end, girth in zip(*stick_figure(at), GIRTHS, strict=True):
            first, last = np.round(16 * np.array([start, end])).astype(int).tolist()
            cv2.line(drawn, first, last, 1, int(np.clip(round(girth * cells_a_metre), 1, GRID_CELLS)), cv2.LINE_8, 4)
        return drawn > 0
