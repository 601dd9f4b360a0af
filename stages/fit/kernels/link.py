"""Normal equations of the flow between two neighbouring frames."""

import numpy as np

from . import compiled
from .appearance import flow_cost, flow_rows, flow_targets
from .data import Evidence, Model, Placed
from .frame import Part
from .system import add_products, new_rows, twist_rows


@compiled
def link_frames(
    model: Model,
    evidence: Evidence,
    weight: float,
    frame: int,
    whole: Part,
    first: Placed,
    second: Placed,
    fronts: np.ndarray,
    H: np.ndarray,
    g: np.ndarray,
    coupling: np.ndarray,
) -> float:
    """Adds to both frames' H and g, and to `coupling`, the block at the second frame's rows and the first's columns."""
    forward = flow_targets(evidence, frame, 0, first.seen.pixels, fronts[0], whole.moving)
    backward = flow_targets(evidence, frame + 1, 1, second.seen.pixels, fronts[1], whole.moving)
    early, late = new_rows(2 * (len(forward) + len(backward))), new_rows(2 * (len(forward) + len(backward)))
    for targets, pixels, sign in ((forward, second.seen.pixels, 1.0), (backward, first.seen.pixels, -1.0)):
        flow_rows(targets, pixels, weight, first.seen.points, evidence.outlines.lens[frame, 0], -sign, early)
        flow_rows(targets, pixels, weight, second.seen.points, evidence.outlines.lens[frame + 1, 0], sign, late)
    a, b = twist_rows(early, first), twist_rows(late, second)
    add_products(model, early, a, first.twists, a, first.twists, whole.dofs, H[0], g[0])
    add_products(model, early, b, second.twists, b, second.twists, whole.dofs, H[1], g[1])
    add_products(model, early, b, second.twists, a, first.twists, whole.dofs, coupling, np.zeros(len(whole.dofs)))
    return weight * (flow_cost(forward, second.seen.pixels) + flow_cost(backward, first.seen.pixels))


@compiled
def fill_band(H: np.ndarray, coupling: np.ndarray, band: np.ndarray) -> None:
    """Lays a block-tridiagonal matrix out as LAPACK's lower band: band[column, row - column]."""
    size = H.shape[1]
    for frame in range(len(H)):
        for q in range(size):
            for p in range(q, size):
                band[frame * size + q, p - q] = H[frame, q, p]
            for p in range(size):
                band[frame * size + q, size + p - q] = coupling[frame, p, q]
