"""What is in front at each sample of the subject, and whether it looks and moves as the footage does."""

import numpy as np

from . import compiled
from .data import SHOWN, Evidence, Looks, Model, Placed, Rows, Weights
from .system import add_row

MATCH_TOLERANCE = 0.1
UNCOVERED = 0.6
"""The share of the worst cost that a sample pays when no point covers it."""


@compiled
def draw_front(
    model: Model,
    evidence: Evidence,
    frame: int,
    placed: Placed,
    which: np.ndarray,
    front: np.ndarray,
    depth: np.ndarray,
) -> None:
    """A depth buffer over the samples. Each point is a shallow bowl, so that on one surface the nearest wins."""
    sample_at, samples, pixels = evidence.sample_at[frame], evidence.samples[frame], placed.seen.pixels
    last = len(sample_at) - 1.0
    radius = max(0.8 * evidence.outlines.unit[frame] / np.sqrt(SHOWN * model.surface_count), 1.0)
    for k in which:
        if k >= model.surface_count or placed.seen.facing[k, 2] > 0.35:
            continue
        x, y = pixels[k, 0], pixels[k, 1]
        for row in range(int(max(0.0, y - radius)), int(min(last, y + radius)) + 1):
            for column in range(int(max(0.0, x - radius)), int(min(last, x + radius)) + 1):
                sample = sample_at[row, column]
                if sample >= 0:
                    off = ((samples[sample, 0] - x) ** 2 + (samples[sample, 1] - y) ** 2) / (radius * radius)
                    z = placed.seen.points[k, 2] + 1.5 * model.spacing * off
                    if off < 1 and z < depth[sample]:
                        front[sample], depth[sample] = k, z


@compiled
def look_cost(
    evidence: Evidence, looks: Looks, frame: int, weights: Weights, front: np.ndarray, known: np.ndarray
) -> float:
    """Minus how like each sample's features its front point's are, less the same for the points `known`."""
    patches, features, patch_features, cost = evidence.patches[frame], looks.features, looks.patch_features, 0.0
    for sample in range(len(front)):
        if front[sample] == known[sample]:
            continue
        for k, sign in ((front[sample], 1.0), (known[sample], -1.0)):
            if k >= 0:
                alike = np.float32(0)
                for channel in range(features.shape[1]):
                    alike += patch_features[patches[sample], channel] * features[k, channel]
                cost -= sign * evidence.samples[frame, sample, 2] * alike
    return weights.features * cost


@compiled
def match_cost(
    evidence: Evidence, looks: Looks, frame: int, weights: Weights, placed: Placed, moving: np.ndarray, rows: Rows
) -> float:
    """sum confidence * log(1 + d^2 / tolerance^2) for the distance d from a patch to the point that it looks like."""
    matches, pairs, pixels, points = (
        looks.matches[frame],
        looks.match_points[frame],
        placed.seen.pixels,
        placed.seen.points,
    )
    square, focal, cost = (MATCH_TOLERANCE * evidence.outlines.unit[frame]) ** 2, evidence.outlines.lens[frame, 0], 0.0
    for match in range(len(matches)):
        x, y, weight = matches[match, 0], matches[match, 1], weights.matches * matches[match, 2]
        k, twin = pairs[match, 0], pairs[match, 1]
        if weight > 0 and (moving[k] or moving[twin]):
            error, other = (
                (pixels[k, 0] - x) ** 2 + (pixels[k, 1] - y) ** 2,
                (pixels[twin, 0] - x) ** 2 + (pixels[twin, 1] - y) ** 2,
            )
            if other < error:
                k, error = twin, other
            cost += weight * np.log(1 + error / square)
            add_row(rows, points, focal, k, 1.0, 0.0, pixels[k, 0] - x, weight / (square + error))
            add_row(rows, points, focal, k, 0.0, 1.0, pixels[k, 1] - y, weight / (square + error))
    return cost


@compiled
def flow_targets(
    evidence: Evidence, frame: int, way: int, pixels: np.ndarray, front: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """Where the flow takes each visible point among `wanted`: the point, its target, a weight, the expected error^2."""
    flow, targets, count = evidence.flow[frame, way], np.empty((len(front), 5)), 0
    for sample in range(len(front)):
        k = front[sample]
        if k >= 0 and wanted[k] and flow[sample, 2] > 0:
            targets[count, 0], targets[count, 3], targets[count, 4] = k, flow[sample, 2], flow[sample, 3]
            targets[count, 1], targets[count, 2] = pixels[k, 0] + flow[sample, 0], pixels[k, 1] + flow[sample, 1]
            count += 1
    return targets[:count]


@compiled
def flow_cost(targets: np.ndarray, pixels: np.ndarray) -> float:
    """sum weight * (e / (e + expected) - UNCOVERED) for the squared miss e: bounded, as flow is often plain wrong."""
    cost = 0.0
    for i in range(len(targets)):
        k = int(targets[i, 0])
        error = (pixels[k, 0] - targets[i, 1]) ** 2 + (pixels[k, 1] - targets[i, 2]) ** 2
        cost += targets[i, 3] * (error / (error + targets[i, 4]) - UNCOVERED)
    return cost


@compiled
def flow_rows(
    targets: np.ndarray, pixels: np.ndarray, weight: float, points: np.ndarray, focal: float, sign: float, rows: Rows
) -> None:
    """The misses in `pixels`, as residuals of `points`: those that arrive (`sign` 1) or those that set out (-1)."""
    for i in range(len(targets)):
        k = int(targets[i, 0])
        dx, dy = pixels[k, 0] - targets[i, 1], pixels[k, 1] - targets[i, 2]
        # Heavier in the tail than the cost itself, so that a limb that is far off still comes.
        robust = 0.5 * weight * targets[i, 3] / (dx * dx + dy * dy + targets[i, 4])
        add_row(rows, points, focal, k, sign, 0.0, dx, robust)
        add_row(rows, points, focal, k, 0.0, sign, dy, robust)
