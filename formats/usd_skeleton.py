"""A rig's nodes and skins as one skeleton of the kind that UsdSkel has: one bind matrix for each joint."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int

from ..kinematics.skeleton import descendants
from ..schemas.rig import Clip, Rig, Skeleton


@dataclass(frozen=True)
class Joints:
    """Parents first. Their own scales are near 1, since USD animates scales as 16-bit floats."""

    node: Int[np.ndarray, "joint"]
    is_copy: np.ndarray
    """A copy stays on its parent, for a skin that was bound to the same node in another pose."""
    parents: Int[np.ndarray, "joint"]
    size: Float[np.ndarray, "joint"]
    """The scale in the world that was taken out of each."""
    bind: Float[np.ndarray, "joint 4 4"]
    of_binding: Int[np.ndarray, "binding"]
    points: Float[np.ndarray, "vertex 3"]
    """In the bind pose."""

    def local(self, pose: Clip | Skeleton) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Translations, xyzw rotations and scales."""
        outer, copy = np.append(self.size, 1)[self.parents, None], self.is_copy[:, None]
        return (
            np.where(copy, 0, pose.translation[..., self.node, :] * outer),
            np.where(copy, [0, 0, 0, 1], pose.rotation_xyzw[..., self.node, :]),
            np.where(copy, 1, pose.scale[..., self.node, :] * outer / self.size[:, None]),
        )


def one_skeleton(rig: Rig) -> Joints:
    skeleton, skin, rest = rig.skeleton, rig.skin, rig.skeleton.world()
    nodes = np.flatnonzero(descendants(skeleton.parents)[:, skin.binding_node].any(axis=1)).tolist()
    place = {node: joint for joint, node in enumerate(nodes)} | {-1: -1}
    parents, binds, count = [place[skeleton.parents[node]] for node in nodes], {}, len(nodes)
    size = np.cbrt(np.abs(np.linalg.det(rest[:, :3, :3])))
    # A node that is scaled to nothing has no inverse, and any stand-in for it gives the same skin.
    rest, size = np.where((size > 1e-12)[:, None, None], rest, np.eye(4)), np.where(size > 1e-12, size, 1)

    of_binding, placing = np.zeros(len(skin.binding_node), int), np.zeros_like(skin.inverse_bind)
    groups = np.where(skin.binding_skin >= 0, skin.binding_skin, -1 - np.arange(len(of_binding)))
    for group in np.unique(groups)[::-1]:
        own = np.flatnonzero(groups == group)
        # The skin is laid where it agrees with one that came before it, or else with its topmost joint at rest.
        first = min(own, key=lambda b: (place[skin.binding_node[b]] not in binds, skin.binding_node[b]))
        anchor = skin.binding_node[first]
        placing[own] = binds.get(place[anchor], rest[anchor]) @ skin.inverse_bind[first]
        for binding in own:
            joint = place[skin.binding_node[binding]]
            bind = placing[binding] @ np.linalg.pinv(skin.inverse_bind[binding])
            if np.abs(binds.setdefault(joint, bind) - bind).max() > 1e-6 * np.abs(bind[:3]).max():
                nodes.append(nodes[joint])
                parents.append(joint)
                binds[joint := len(nodes) - 1] = bind
            of_binding[binding] = joint

    bind = np.array([binds.get(joint, rest[node]) for joint, node in enumerate(nodes)])
    bind[:, :3, :3] /= size[nodes, None, None]
    bind[:, 3] = 0, 0, 0, 1
    laid = placing[skin.bindings[:, 0], :3]
    points = np.einsum("pab,pb->pa", laid[..., :3], skin.positions) + laid[..., 3]
    return Joints(
        np.array(nodes), np.arange(len(nodes)) >= count, np.array(parents), size[nodes], bind, of_binding, points
    )
