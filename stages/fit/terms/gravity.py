"""What is near the floor in a body that lies or sits is on it. One camera cannot tell lower from nearer."""

import numpy as np
from jaxtyping import Float
from scipy.spatial.distance import cdist

from ..body.pose import Y
from .term import Stretch, System, Term
from .world import world_points

NEAR = 0.06
"""Body sizes."""
DOWN, PERSON_DOWN = (0.35, 0.6), (0.2, 0.33)
"""Between these shares of its own height, the root goes from lying to standing. A person crouches far lower."""


def _cost(weight: float, stretch: Stretch, system: System | None) -> Float[np.ndarray, "frame"]:
    """-sum share * near^2 / (near^2 + h^2) over the spheres that fill the body, each h clear of the floor."""
    problem = stretch.problem
    setup, model, spheres = problem.setup, problem.model, problem.setup.layout.spheres
    heights = stretch.poses[:, Y]
    down = np.interp(heights, model.joints[0, 1] * np.array(PERSON_DOWN if setup.is_person else DOWN), (1, 0))
    if problem.prior.on_feet or not len(setup.body.legs) or not down.any():
        return np.zeros(len(down))
    radii = np.partition(cdist(model.points[spheres], model.points[: model.surface_count]), 3)[:, 3]
    at, J = world_points(stretch, spheres)
    clearances, weights = at[..., 1] - radii, weight * down[:, None] * radii / radii.sum()
    nearness = NEAR**2 / (NEAR**2 + clearances**2)
    if system:
        system.add_within(J[:, :, 1], clearances, weights * (nearness / NEAR) ** 2)
    return -(weights * nearness).sum(1)


# It has no rank, or any body would be better off lying.
GRAVITY = Term("gravity", over_time=_cost, rank=0)
