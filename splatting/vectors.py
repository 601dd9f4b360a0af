"""3D vectors for the kernels, as tuples of lanes."""

import numpy as np

from .lanes import Lanes, kernel
from .memory import gather

Vector = tuple[Lanes, Lanes, Lanes]


@kernel
def gather_vector(table: np.ndarray, first: int, column: int) -> Vector:
    return gather(table, first, column), gather(table, first, column + 1), gather(table, first, column + 2)


@kernel
def dot(a: Vector, b: Vector) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def times(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@kernel
def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@kernel
def mix(s: Lanes, a: Vector, t: Lanes, b: Vector) -> Vector:
    return s * a[0] + t * b[0], s * a[1] + t * b[1], s * a[2] + t * b[2]


@kernel
def rotate(w: Lanes, xyz: Vector, a: Vector) -> Vector:
    """a + 2 w (xyz ^ a) + 2 xyz ^ (xyz ^ a) for a unit quaternion, ^ being the cross product. -w turns back."""
    turned = cross(add(xyz, xyz), a)
    twice = cross(xyz, turned)
    return a[0] + w * turned[0] + twice[0], a[1] + w * turned[1] + twice[1], a[2] + w * turned[2] + twice[2]
