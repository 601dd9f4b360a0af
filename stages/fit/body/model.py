"""A body as the compiled code takes it."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from ....schemas.body import Body
from .markers import Markers

SHOWN = 0.22
"""A body's outline usually holds this share of its surface."""
SPHERES = 44


class Model(NamedTuple):
    """Its points are the surface's, the soles', the centres of spheres that fill it, the joints and the markers."""

    parents: Int[np.ndarray, "bone"]
    below: Bool[np.ndarray, "bone bone"]
    joints: Float[np.ndarray, "bone 3"]
    points: Float[np.ndarray, "point 3"]
    normals: Float[np.ndarray, "point 3"]
    bones: Int[np.ndarray, "point 2"]
    weights: Float[np.ndarray, "point 2"]
    surface_count: int
    spacing: float


class Layout(NamedTuple):
    """Which of a model's points are what."""

    feet: Int[np.ndarray, "foot 2"]
    """The range of points on each foot's sole."""
    spheres: Int[np.ndarray, "sphere"]
    sphere_pairs: Int[np.ndarray, "pair 2"]
    sphere_gaps: Float[np.ndarray, "pair"]
    """How near the two centres may come."""
    joints: Int[np.ndarray, "bone"]
    markers: Int[np.ndarray, "marker"]


def as_model(body: Body, count: int, markers: Markers) -> tuple[Model, Layout]:
    """The first `count` surface points are evenly spread by themselves."""
    surface = body.surface
    count = min(count, len(surface.points))
    centres, sphere_bones, pairs, gaps = _spheres(body)
    rigid = np.r_[sphere_bones, : len(body.joints), markers.bones]
    bones = np.concatenate([surface.bones[:count, :2], body.sole_bones[:, :2], np.tile(rigid[:, None], 2)])
    weights = np.concatenate(
        [surface.weights[:count, :2], body.sole_weights[:, :2], np.tile([1.0, 0], (len(rigid), 1))]
    )
    weights[:, 1] *= weights[:, 1] > 0.08
    points = np.concatenate([surface.points[:count], body.soles, centres, body.joints, markers.points])
    model = Model(
        parents=body.parents.astype(np.int64),
        below=body.below,
        joints=np.ascontiguousarray(body.joints),
        points=points,
        normals=np.pad(surface.normals[:count], ((0, len(points) - count), (0, 0))),
        bones=np.ascontiguousarray(bones, np.uint32),
        weights=np.ascontiguousarray(weights / weights.sum(1, keepdims=True)),
        surface_count=count,
        spacing=surface.spacing * np.sqrt(len(surface.points) / count),
    )
    feet = [np.flatnonzero(body.sole_limb == leg)[[0, -1]] + [count, count + 1] for leg in body.legs]
    first_sphere = count + len(body.soles)
    return model, Layout(
        feet=np.array(feet, np.int64).reshape(-1, 2),
        spheres=first_sphere + np.arange(len(centres)),
        sphere_pairs=np.ascontiguousarray(pairs + first_sphere, np.int64),
        sphere_gaps=gaps,
        joints=first_sphere + len(centres) + np.arange(len(body.joints)),
        markers=np.arange(len(points) - len(markers.bones), len(points), dtype=np.uint32),
    )


def _spheres(body: Body) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Spheres along the bones that fit inside the skin, and the pairs, in different limbs, that start apart."""
    along = np.linspace(0.1, 0.9, 5)[:, None, None]
    centres = (body.joints + along * (body.tips - body.joints)).reshape(-1, 3)
    bones = np.tile(np.arange(len(body.joints)), len(along))
    apart = np.linalg.norm(centres[:, None] - body.surface.points, axis=-1)
    own = body.limb[bones, None] == body.point_limb
    radii = np.minimum(np.sort(np.where(own, apart, np.inf), axis=1)[:, 3], 0.15)
    between, kept = np.linalg.norm(centres[:, None] - centres, axis=-1), []
    for sphere in np.argsort(-radii):
        rivals = [other for other in kept if body.limb[bones[other]] == body.limb[bones[sphere]]]
        if (between[sphere, rivals] > np.maximum(radii[rivals], 0.05)).all() and radii[sphere] > 0.008:
            kept.append(sphere)
    kept = np.array(kept[:SPHERES], int)
    gaps, limb = 0.9 * (radii[kept, None] + radii[kept]), body.limb[bones[kept]]
    pairs = np.argwhere((limb[:, None] < limb) & (between[np.ix_(kept, kept)] > gaps))
    return centres[kept], bones[kept], pairs, gaps[pairs[:, 0], pairs[:, 1]]
