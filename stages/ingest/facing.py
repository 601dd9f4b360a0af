"""Tells a character's front from its back. All points are in axes with y up, and x across the body."""

import numpy as np
from jaxtyping import Float, Int

from ...schemas.body import stands_upright
from .symmetry import on_paired_part

STRONG, OVERWHELMING = 0.75, 2


def faces_backwards(
    points: Float[np.ndarray, "point 3"],
    node: Int[np.ndarray, "point"],
    origins: Float[np.ndarray, "node 3"],
    vertices: Float[np.ndarray, "vertex 3"],
    vertex_node: Int[np.ndarray, "vertex"],
    by_convention: bool,
) -> bool:
    """Whether the front is at -z. glTF asks for +z, so `by_convention` only strong evidence overrules that."""
    if not np.ptp(points[:, 1:], axis=0).all():
        return False
    if stands_upright(points):
        signs = [_toes_of_upright(points)]
    else:
        size, middle = np.ptp(points, axis=0).max(), points.mean(0)
        on_limb = on_paired_part((points - middle) / size, node)
        on_limb &= on_limb.mean() < 0.95
        signs = [
            *_head_signs(points[~on_limb], vertices[~np.isin(vertex_node, node[on_limb])]),
            *_limb_signs((points - middle) / size, (points - origins[node])[:, 2] / size, on_limb),
        ]
    if not by_convention:
        return bool(sum(signs) < 0)
    return bool(sum(signs) < (-STRONG if max(signs) < 0.1 else -OVERWHELMING))


def _toes_of_upright(points: np.ndarray) -> float:
    height = (points[:, 1] - points[:, 1].min()) / np.ptp(points[:, 1])
    feet, ankles = points[height < 0.03, 2], points[(height > 0.06) & (height < 0.1), 2]
    has_toes = len(ankles) and np.ptp(feet) > 1.5 * np.ptp(ankles)
    return (feet.mean() - ankles.mean()) / (0.01 * np.ptp(points[:, 1])) if has_toes else 0


def _head_signs(trunk: np.ndarray, vertices: np.ndarray) -> list[float]:
    """A head is high and bulky where a tail is low and thin, and its eyes and teeth take many vertices."""
    start, (_, height, length) = trunk[:, 2].min(), np.ptp(trunk, axis=0) + 1e-30
    front, back = trunk[trunk[:, 2] >= start + 0.8 * length], trunk[trunk[:, 2] <= start + 0.2 * length]
    if not len(front):
        return [0]
    bulk = np.log(np.ptp(front[:, 0]) / length + 1e-9) - np.log(np.ptp(back[:, 0]) / length + 1e-9)
    shape = 3 * (front[:, 1].max() - back[:, 1].max()) / height + np.clip(bulk, -0.5, 0.5)
    along = (vertices[:, 2] - start) / length
    detail = np.log((np.count_nonzero(along > 0.75) + 1) / (np.count_nonzero(along < 0.25) + 1))
    return np.clip([shape, detail], -1.5, 1.5).tolist()


def _limb_signs(points: np.ndarray, ahead_of_joint: np.ndarray, on_limb: np.ndarray) -> list[float]:
    """Toes lie ahead of their joints, and the feathers of spread wings behind theirs."""
    width, height, length = np.ptp(points, axis=0)
    feet = on_limb & (points[:, 1] < points[:, 1].min() + 0.08 * height)
    wings = on_limb & (np.abs(points[:, 0]) > width / 4) & (width > 1.5 * length) & (width > 4 * height)
    shifts = [way * ahead_of_joint[part].mean() for way, part in ((1, feet), (-1, wings)) if part.any()]
    return np.clip(30 * np.array(shifts), -0.75, 0.75).tolist()
