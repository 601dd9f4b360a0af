"""Gathers the flow and the features into the crops that follow the subject."""

import numpy as np
from jaxtyping import Int
from scipy.ndimage import minimum_filter
from scipy.spatial import KDTree

from ....schemas.correspondence import Correspondence
from ....splatting.crops import Crops
from ..kernels.data import FINE_STEP, Evidence, Outlines
from ..steadying import Lens

THIN_BONUS = 4
FLOW_ERROR, FLOW_ERROR_SHARE = 0.01, 0.15
"""The flow's expected error: of the subject's size, and of its own length."""


def gather(
    outlines: Outlines, colours: np.ndarray, found: Correspondence, crops: Crops, lens: Lens, distance: float
) -> Evidence:
    tracks, patches, count, size = found.subject, _sample_patches(found), len(crops.zoom), outlines.unit[0]
    at = crops.to_crop(tracks.pixels)
    weights = tracks.valid / np.maximum(tracks.valid.sum(1, keepdims=True), 1)
    sample_at = np.full((count, crops.side, crops.side), -1, np.int16)
    flow, piece_patches = np.zeros((*tracks.trust.shape, 4), np.float32), outlines.patches.copy()
    for frame in np.flatnonzero(tracks.valid.any(1)):
        valid, (column, row) = tracks.valid[frame], np.clip(at[frame].astype(int), 0, crops.side - 1).T
        sample_at[frame, row[valid], column[valid]] = np.flatnonzero(valid)
        piece_patches[frame] = patches[frame, KDTree(at[frame, valid]).query(outlines.pieces[frame, :, :2])[1]]

        # A thin limb has few samples, but it is where the flow tells most.
        girth = FINE_STEP * minimum_filter(outlines.outside[frame], 2 * int(0.04 * size) + 1)[row, column]
        telling = weights[frame] * (1 + THIN_BONUS * np.exp(-((girth / (0.07 * size)) ** 2)))
        for way, other in enumerate(np.clip([frame + 1, frame - 1], 0, count - 1)):
            end = (tracks.pixels[frame] + tracks.flow[frame, way] - crops.corner[other]) * crops.zoom[other]
            expected = (FLOW_ERROR * size) ** 2 + FLOW_ERROR_SHARE**2 * ((end - at[frame]) ** 2).sum(-1)
            trust = telling / np.sqrt(telling.sum()) * tracks.trust[frame, way]
            flow[frame, way] = np.column_stack([end - at[frame], trust, expected])
    steady, outlines = np.ascontiguousarray(lens.R_camera_steady), outlines._replace(patches=piece_patches)
    return Evidence(steady, distance, outlines, np.dstack([at, weights]), sample_at, flow, patches, colours)


def _sample_patches(found: Correspondence) -> Int[np.ndarray, "frame sample"]:
    """The patch that the flow takes each sample to in the nearest described frame, counted through all those frames."""
    appearance, tracks = found.appearance, found.subject
    patches = np.zeros(tracks.valid.shape, np.int32)
    for frame in range(len(patches)):
        key = np.abs(appearance.frames - frame).argmin()
        ahead = appearance.frames[key] - frame
        at = tracks.pixels[frame] + abs(ahead) * tracks.flow[frame, int(ahead < 0)]
        nearest = KDTree(appearance.pixels[key, appearance.cover[key] > 0]).query(at)[1]
        patches[frame] = key * appearance.cover.shape[1] + nearest
    return patches
