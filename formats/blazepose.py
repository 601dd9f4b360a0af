"""MediaPipe's body landmark model, run by OpenCV."""

import threading
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from jaxtyping import Float, UInt8
from scipy.special import expit

from ..schemas.detection import WINDOW_SIDE, Detection, Window
from ..schemas.landmarks import PERSON
from ..splatting.crops import resample

INPUT_PIXELS, HEAT_CELLS = 256, 64
LEFT = {"eye": 2, "ear": 7, "shoulder": 11, "elbow": 13, "wrist": 15, "pinky": 17, "index": 19, "thumb": 21}
LEFT |= {"hip": 23, "knee": 25, "ankle": 27, "heel": 29, "toe": 31}
NUMBERS = {"nose": 0} | {f"left_{name}": number for name, number in LEFT.items()}
NUMBERS |= {f"right_{name}": number + (3 if name == "eye" else 1) for name, number in LEFT.items()}
AS_SEEN = [NUMBERS[name] for name in PERSON]
IN_A_MIRROR = AS_SEEN[:1] + np.reshape(AS_SEEN[1:], (-1, 2))[:, ::-1].ravel().tolist()
HIPS, CROWN = 33, 34
PEAK_REACH = 3
"""Cells of the heat map about a point in which its peak is looked for."""
CLEAR_PEAK = 0.5
SURE_PEAK = 0.8
"""That of a joint in plain view."""
NOBODY = -12.0
"""The mask's logit far from the person."""


@dataclass(frozen=True)
class Sight:
    """All that the model says of one window."""

    detection: Detection
    window: Window
    logits: Float[np.ndarray, "row column"]
    """Of the person's mask, over the window."""
    better: Window
    """The window that suits this body."""

    def logits_at(self, corner: Float[np.ndarray, "xy"], size: tuple[int, int]) -> Float[np.ndarray, "height width"]:
        """In the pixels of a part of the picture."""
        origin, to_picture = _placed(self.window)
        back = np.linalg.inv(to_picture)
        return resample(self.logits, back @ (corner - origin), back, size, (NOBODY,))


class BlazePose:
    """Several threads may call it at once."""

    def __init__(self, weights: Path) -> None:
        self._weights, self._own = np.fromfile(weights, np.uint8), threading.local()

    def __call__(self, picture: UInt8[np.ndarray, "height width rgb"], window: Window) -> Detection:
        return self.look(picture, window).detection

    def look(self, picture: UInt8[np.ndarray, "height width rgb"], window: Window) -> Sight:
        if not hasattr(self._own, "network"):
            self._own.network = cv2.dnn.readNetFromTFLite(self._weights)
        corner, to_picture = _placed(window)
        crop = resample(picture, corner, to_picture, (INPUT_PIXELS, INPUT_PIXELS), (128, 128, 128))
        self._own.network.setInput(crop.transpose(2, 0, 1)[None] / np.float32(255))
        points, logits, heat, guess = self._own.network.forward(["Identity", "Identity_2", "Identity_3", "Identity_4"])
        points, guess = points.reshape(-1, 5)[:, :2], guess.reshape(-1, 3)
        order = IN_A_MIRROR if window.mirrored else AS_SEEN
        maps = np.moveaxis(heat[0], heat[0].shape.index(len(points)), 0)
        pixels, peaks = _on_peaks(points[order], maps[order])
        up = to_picture @ (points[CROWN] - points[HIPS])
        found = Detection(
            pixels=corner + pixels @ to_picture.T,
            confidence=np.minimum(peaks / SURE_PEAK, 1),
            guess=np.column_stack([guess[order, :2] @ window.axes.T, guess[order, 2]]),
            reach=float(np.linalg.norm(up)),
        )
        better = Window(corner + to_picture @ points[HIPS], WINDOW_SIDE * found.reach, np.arctan2(up[0], -up[1]))
        return Sight(found, window, logits.reshape(INPUT_PIXELS, INPUT_PIXELS).clip(NOBODY, -NOBODY), better)


def _placed(window: Window) -> tuple[Float[np.ndarray, "xy"], Float[np.ndarray, "2 2"]]:
    """The corner and the axes of the model's input, in the picture."""
    to_picture = window.axes * window.side / INPUT_PIXELS
    return window.centre - to_picture.sum(1) * INPUT_PIXELS / 2, to_picture


def _on_peaks(
    points: Float[np.ndarray, "point xy"], logits: Float[np.ndarray, "point row column"]
) -> tuple[Float[np.ndarray, "point xy"], Float[np.ndarray, "point"]]:
    """Each point moved to the middle of the heat about it, and that heat's height, which tells a wrong point best."""
    cell, span = INPUT_PIXELS / HEAT_CELLS, np.arange(-PEAK_REACH, PEAK_REACH + 1)
    cells = np.floor(points / cell).astype(int)[:, None] + np.stack(np.meshgrid(span, span), -1).reshape(-1, 2)
    column, row = np.moveaxis(cells.clip(0, HEAT_CELLS - 1), -1, 0)
    heat = expit(logits[np.arange(len(points))[:, None], row, column]) * ((cells >= 0) & (cells < HEAT_CELLS)).all(-1)
    middles = cell * (heat[..., None] * cells).sum(1) / (heat.sum(1, keepdims=True) + 1e-9)
    return np.where(heat.max(1, keepdims=True) > CLEAR_PEAK, middles, points), heat.max(1)
