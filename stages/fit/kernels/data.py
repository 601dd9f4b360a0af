"""What the kernels work on.

A pose is one vector: the root's place in the world, the camera's three unknowns, the heading, and each bone's rotation
vector. The camera's unknowns stand in every frame's pose and are tied together, which keeps the system banded.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

X, Y, Z, ROLL, PITCH, LIFT, HEADING, BONES = range(8)
CELL = 8
"""The side in pixels of a cell of the grid in which the nearest point is looked up."""


class Model(NamedTuple):
    """A body. Its points are the surface's, then the soles', then the centres of the spheres that fill it."""

    parents: Int[np.ndarray, "bone"]
    below: Bool[np.ndarray, "bone bone"]
    joints: Float[np.ndarray, "bone 3"]
    points: Float[np.ndarray, "point 3"]
    normals: Float[np.ndarray, "point 3"]
    bones: Int[np.ndarray, "point 2"]
    weights: Float[np.ndarray, "point 2"]
    surface_count: int
    spacing: float
    feet: Int[np.ndarray, "foot 2"]
    """The range of points on each foot's sole."""
    sphere_pairs: Int[np.ndarray, "pair 2"]
    sphere_gaps: Float[np.ndarray, "pair"]


class Evidence(NamedTuple):
    """The footage, in the pixels of a crop that follows the subject."""

    R_camera_steady: Float[np.ndarray, "frame 3 3"]
    lens: Float[np.ndarray, "frame 3"]
    """The focal length and the principal point."""
    distance: float
    """From the camera to the point that its pitch and roll turn about."""
    unit: float
    """The root of the subject's area."""
    outside: Float[np.ndarray, "frame side side"]
    """The distance from the mask."""
    outline: Float[np.ndarray, "frame edge 7"]
    """Position, outward normal, the free room along it, the length of outline stood for, and the nearest sample."""
    samples: Float[np.ndarray, "frame sample 3"]
    """Position and weight of points on the subject."""
    sample_at: Int[np.ndarray, "frame side side"]
    flow: Float[np.ndarray, "frame way sample 4"]
    """The step to the next or the last frame's crop, its weight, and the square of its expected error."""
    colours: Float[np.ndarray, "frame sample 3"]
    features: Float[np.ndarray, "frame sample feature"]


class Looks(NamedTuple):
    """How each surface point is expected to look, and the patches of the footage that look like one."""

    colours: Float[np.ndarray, "point 3"]
    features: Float[np.ndarray, "point feature"]
    likeliest: Float[np.ndarray, "frame sample"]
    """A point that is less like a sample than this is strange to it."""
    match_points: Int[np.ndarray, "frame match 2"]
    """A point and its mirror image; the nearer one counts."""
    matches: Float[np.ndarray, "frame match 3"]
    """Position and weight."""


class Prior(NamedTuple):
    mean: Float[np.ndarray, "dof"]
    precision: Float[np.ndarray, "dof dof"]
    limits: Float[np.ndarray, "bone 4"]
    """An axis, and the least rotation about it that a hinge allows."""
    velocity: Float[np.ndarray, "dof"]
    acceleration: Float[np.ndarray, "dof"]


class Weights(NamedTuple):
    outline: float
    outside: float
    tolerance: float
    """Of both, in `Evidence.unit`."""
    strangeness: float
    matches: float
    flow: float
    colour: float
    features: float
    floor: float
    collision: float
    limits: float


class Placed(NamedTuple):
    """A model in one pose, in the camera's axes."""

    matrices: Float[np.ndarray, "bone 3 4"]
    twists: Float[np.ndarray, "dof 6"]
    """Raising a number of the pose moves a point x below it at w x x + v, for the twist (w, v)."""
    floor: Float[np.ndarray, "4"]
    """A point's height is floor . (x, 1)."""
    points: Float[np.ndarray, "point 3"]
    pixels: Float[np.ndarray, "point 2"]
    normals: Float[np.ndarray, "point 3"]
    """Two components in the picture, and one along the line of sight."""


class Rows(NamedTuple):
    """Residuals that each depend on one point."""

    point: Int[np.ndarray, "row"]
    values: Float[np.ndarray, "row 5"]
    """The gradient with respect to the point, the residual, and its weight."""
    used: Int[np.ndarray, "1"]
