"""Random points on the skin, each tied to its triangle so that it can be placed in any pose."""

from dataclasses import dataclass

import numpy as np
import trimesh
from jaxtyping import Float, Int
from scipy import sparse

from ...schemas.rig import Rig

COUNT = 16_000


@dataclass(frozen=True)
class Samples:
    face: Int[np.ndarray, "sample"]
    from_vertices: sparse.csr_array
    """Takes values at the vertices to values at the samples."""
    node_weights: sparse.csr_array
    """A row for each sample, and a column for each node."""

    @property
    def strongest(self) -> Int[np.ndarray, "sample"]:
        return strongest_column(self.node_weights)


def strongest_column(weights: sparse.csr_array) -> Int[np.ndarray, "row"]:
    """The first of equals, as numpy's argmax has it. No row may be empty."""
    row = np.repeat(np.arange(len(weights.indptr) - 1), np.diff(weights.indptr))
    return weights.indices[np.lexsort((weights.indices, -np.asarray(weights.data, float), row))[weights.indptr[:-1]]]


def vertex_node_weights(rig: Rig) -> sparse.csr_array:
    skin = rig.skin
    rows = np.repeat(np.arange(len(skin.weights)), skin.weights.shape[1])
    shape = (len(skin.weights), len(rig.skeleton.names))
    return sparse.csr_array((skin.weights.ravel(), (rows, skin.binding_node[skin.bindings].ravel())), shape)


def sample_skin(rig: Rig, vertices: Float[np.ndarray, "vertex 3"], at_least: int) -> Samples:
    count = max(COUNT, 8 * at_least)
    mesh = trimesh.Trimesh(vertices, rig.skin.faces, process=False)
    points, face = trimesh.sample.sample_surface(mesh, count, seed=0)[:2]
    with np.errstate(all="ignore"):
        shares = trimesh.triangles.points_to_barycentric(mesh.triangles[face], points)
    lost = ~(np.abs(shares - 0.5) < 0.51).all(1)  # Rounding defeats a sliver's.
    shares[lost] = np.random.default_rng(0).dirichlet(np.ones(3), lost.sum())
    where = (np.repeat(np.arange(count), 3), rig.skin.faces[face].ravel())
    from_vertices = sparse.csr_array((shares.ravel(), where), (count, len(vertices)))
    return Samples(face, from_vertices, sparse.csr_array(from_vertices @ vertex_node_weights(rig)))
