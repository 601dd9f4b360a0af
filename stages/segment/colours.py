"""What colour alone says about the subject. It breaks ties between SAM's masks and sharpens their outlines."""

import cv2
import numpy as np
from jaxtyping import Float, Int
from scipy.ndimage import gaussian_filter

from .crop import Crop, Mask
from .pieces import grouped

_LEVELS = 32
_SHADES = (1.0, 0.8, 0.6)
_DEAD_ZONE = 2.0
_MOST_PUSH = 4.0


def strangeness(picture: np.ndarray) -> Float[np.ndarray, "height width"]:
    """p(colour | picture) / (p(colour | picture) + p(colour | its rim, lit or shaded))

    About a half for the background and for shadows on it, and 1 for colours that the rim does not have.
    """
    sample = picture[::2, ::2]
    rim = np.ones(sample.shape[:2], bool)
    rows, columns = (side // 10 + 1 for side in rim.shape)
    rim[rows:-rows, columns:-columns] = False
    background = np.max([_density(_bins(sample[rim] * shade)) for shade in _SHADES], axis=0)
    overall = _density(_bins(sample))
    return np.maximum(overall / (overall + background + 1e-12), 0.5)[_bins(picture)]


def palette(picture: np.ndarray, mask: Mask) -> Float[np.ndarray, "bin"]:
    """How many of the mask's pixels have each colour."""
    return _density(_bins(picture[mask])) * np.count_nonzero(mask)


def likeness(one: Float[np.ndarray, "bin"], other: Float[np.ndarray, "bin"]) -> float:
    """The Bhattacharyya coefficient of two palettes: 1 if they are the same, 0 if they share no colour."""
    return float(np.sqrt(one / one.sum() * other / other.sum()).sum())


def outline(picture: np.ndarray, crop: Crop, logits: Float[np.ndarray, "row column"], cells: int = 0) -> Mask:
    """The frame's mask from SAM's logits, which are several pixels coarse and blur thin legs and their gaps.

    Adds log p(colour | subject) - log p(colour | ground beside it), less a dead zone, so that a colour
    which both have leaves SAM's answer as it is.
    """
    enlarged, bins = crop.enlarge(logits), _bins(picture[crop.window])
    cell = max(crop.width, crop.height) / (cells or len(logits))
    near = cv2.distanceTransform((enlarged <= 0).view(np.uint8), cv2.DIST_L2, 3) < 8 * cell
    subject, ground = (_density(bins[sure]) + 1e-5 for sure in (enlarged > 2, near & (enlarged < -2)))
    odds = np.log(subject / ground)
    push = np.clip(odds - np.clip(odds, -_DEAD_ZONE, _DEAD_ZONE), -_MOST_PUSH, _MOST_PUSH)[bins]
    mask = np.zeros(picture.shape[:2], bool)
    mask[crop.window] = _without_specks(near & (enlarged + cv2.GaussianBlur(push, (0, 0), 0.6) > 0), cell)
    return mask


def _without_specks(mask: Mask, cell: float) -> Mask:
    """Drops small islands far from the rest. One close to it may be a foot whose thin leg was lost."""
    groups, areas = grouped(mask, 2 * cell)
    return mask & (areas >= 0.005 * areas.max())[groups]


def _bins(colours: np.ndarray) -> Int[np.ndarray, "*pixel"]:
    levels = (colours.astype(np.uint8) // (256 // _LEVELS)).astype(np.int32)
    return (levels[..., 0] * _LEVELS + levels[..., 1]) * _LEVELS + levels[..., 2]


def _density(bins: Int[np.ndarray, "*pixel"]) -> Float[np.ndarray, "bin"]:
    counts = np.bincount(bins.ravel(), minlength=_LEVELS**3).astype(np.float32)
    return gaussian_filter(counts.reshape((_LEVELS,) * 3), 0.7).ravel() / max(bins.size, 1)
