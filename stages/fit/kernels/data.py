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
FINE_STEP = 1 / 128
"""Of a pixel."""
COLOUR_STEP = 1 / 6
"""Of the difference in colour that a point may show from frame to frame."""
SHOWN = 0.22
"""A body's outline usually holds this share of its surface."""


class Model(NamedTuple):
    """A body. Its points are the surface's, the soles', the centres of spheres that fill it, and the joints."""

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


class Outlines(NamedTuple):
    """Masks, each in the pixels of a crop that follows the subject."""

    lens: Float[np.ndarray, "shot 3"]
    """The focal length and the principal point."""
    unit: Float[np.ndarray, "shot"]
    """The root of the subject's usual area, which measures every tolerance."""
    outside: Int[np.ndarray, "shot side side"]
    """The distance from the mask, in FINE_STEPs."""
    pieces: Float[np.ndarray, "shot piece 6"]
    """Position, outward normal, the free room along it, and the length of outline stood for."""
    patches: Int[np.ndarray, "shot piece"]
    """The described patch at each piece, or -1."""


class Evidence(NamedTuple):
    """The main footage, in the same crops as its outlines."""

    R_camera_steady: Float[np.ndarray, "frame 3 3"]
    distance: float
    """From the camera to the point that its pitch and roll turn about."""
    outlines: Outlines
    samples: Float[np.ndarray, "frame sample 3"]
    """Position and weight of points on the subject."""
    sample_at: Int[np.ndarray, "frame side side"]
    flow: Float[np.ndarray, "frame way sample 4"]
    """The step to the next or the last frame's crop, its weight, and the square of its expected error."""
    patches: Int[np.ndarray, "frame sample"]
    colours: Int[np.ndarray, "frame row column 3"]
    """The crops at half their size, in COLOUR_STEPs."""


class Sights(NamedTuple):
    """The other views' masks and cameras."""

    outlines: Outlines
    shots: Int[np.ndarray, "frame view"]
    """-1 where a view has no picture of a frame."""
    T_view_camera: Float[np.ndarray, "shot 3 4"]
    weights: Float[np.ndarray, "shot"]


class Looks(NamedTuple):
    """How each surface point is expected to look, and the patches of the footage that look like one."""

    features: Float[np.ndarray, "point feature"]
    usual: Float[np.ndarray, "point feature"]
    """For feet and shins, as they look in this footage; elsewhere the same."""
    least: Float[np.ndarray, "point"]
    """A patch that is less like a point's usual look than this is strange to it."""
    patch_features: Float[np.ndarray, "patch feature"]
    likeliest: Float[np.ndarray, "patch"]
    """The same for each patch and any point."""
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
    """Of both, in `Outlines.unit`."""
    strangeness: float
    matches: float
    flow: float
    features: float
    colours: float
    floor: float
    collision: float
    limits: float


class Seen(NamedTuple):
    """Points in one camera's axes."""

    points: Float[np.ndarray, "point 3"]
    normals: Float[np.ndarray, "point 3"]
    pixels: Float[np.ndarray, "point 2"]
    facing: Float[np.ndarray, "point 3"]
    """The normals' two components in the picture, and the one along the line of sight."""


class Placed(NamedTuple):
    """A model in one pose, in the main camera's axes."""

    matrices: Float[np.ndarray, "bone 3 4"]
    twists: Float[np.ndarray, "dof 6"]
    """Raising a number of the pose moves a point x below it at w x x + v, for the twist (w, v)."""
    floor: Float[np.ndarray, "4"]
    """A point's height is floor . (x, 1)."""
    seen: Seen
    aside: Seen
    """Room for another view."""


class Rows(NamedTuple):
    """Residuals that each depend on one point."""

    point: Int[np.ndarray, "row"]
    values: Float[np.ndarray, "row 5"]
    """The gradient with respect to the point, the residual, and its weight."""
    used: Int[np.ndarray, "1"]
