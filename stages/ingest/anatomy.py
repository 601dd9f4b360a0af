"""Works out a rig's body from its geometry. Bone names play no part."""

import numpy as np
from jaxtyping import Float

from ...kinematics.rotations import about, nearest_rotation
from ...kinematics.skeleton import descendants
from ...schemas.body import Body
from ...schemas.character import Character
from ...schemas.rig import Rig
from ...schemas.settings.ingest import IngestSettings
from .bones import choose_bones
from .limbs import bone_tips, consistent_mirror, number_limbs, sole_vertices
from .neutral import arms_down, symmetric_pose
from .samples import Samples, sample_skin, vertex_node_weights
from .surface import even_surface, strongest
from .symmetry import bind_pose, faces_backwards, is_upright, mirror_bones, symmetry_plane


def analyse(rig: Rig, settings: IngestSettings) -> Character:
    rest = rig.skeleton.world()
    rest_vertices = rig.skin.vertices(rest)
    samples = sample_skin(rig, rest_vertices, settings.points)
    symmetric, T_world_body = _most_symmetric(rig, rest, samples, float(np.ptp(rest_vertices, axis=0).max()))
    rest, symmetric = (np.linalg.inv(T_world_body) @ world for world in (rest, symmetric))

    points = samples.from_vertices @ rig.skin.vertices(symmetric)
    bones = choose_bones(rig.skeleton, symmetric[:, :3, 3], points, samples.node_weights, settings.smallest_part)
    node_to_bone = (bones.carrier[:, None] == np.arange(len(bones.node))).astype(float)
    weights = samples.node_weights @ node_to_bone
    branch_weights = weights @ descendants(bones.parents).T
    centres = branch_weights.T @ points / branch_weights.sum(0)[:, None]
    mirror = consistent_mirror(bones.parents, mirror_bones(symmetric[bones.node, :3, 3], centres))
    limb = number_limbs(bones.parents, mirror, symmetric[bones.node, :3, 3])

    def moved(world: np.ndarray, moves: np.ndarray) -> np.ndarray:
        return np.concatenate([moves, [np.eye(4)] * 2])[bones.carrier] @ world

    def measure(world: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        joints, points = world[bones.node, :3, 3], samples.from_vertices @ rig.skin.vertices(world)
        joints[0] = points.mean(0) * [0, 1, 1]
        return joints, bone_tips(bones.parents, mirror, joints, points, weights), points

    turns = nearest_rotation((rest @ np.linalg.pinv(symmetric))[bones.node, :3, :3])
    neutral = moved(
        rest, symmetric_pose(bones.parents, mirror, rest[bones.node, :3, 3], symmetric[bones.node, :3, 3], turns)
    )
    joints, tips, points = measure(neutral)
    if is_upright(points):
        neutral = moved(neutral, arms_down(bones.parents, limb, joints, tips))
    vertex_weights = vertex_node_weights(rig) @ node_to_bone
    carried = vertex_weights.sum(1) > 0.5
    settle = np.eye(4)
    settle[1, 3] = -rig.skin.vertices(neutral)[carried, 1].min()
    neutral = moved(neutral, np.tile(settle, (len(limb), 1, 1)))

    vertices = rig.skin.vertices(neutral)
    soles = np.flatnonzero(carried)[sole_vertices(vertices[carried], limb[vertex_weights[carried].argmax(1)])]
    body = Body(
        tuple(rig.skeleton.names[node] for node in bones.node),
        bones.parents,
        *measure(neutral)[:2],
        mirror,
        limb,
        even_surface(rig.skin, vertices, samples, weights, settings.points),
        vertices[soles],
        *strongest(vertex_weights[soles]),
    )
    return Character(rig, body, T_world_body, T_world_body @ neutral, bones.node, bones.carrier)


def _most_symmetric(
    rig: Rig, rest: Float[np.ndarray, "node 4 4"], samples: Samples, size: float
) -> tuple[Float[np.ndarray, "node 4 4"], Float[np.ndarray, "4 4"]]:
    """The rest pose or, where it is clearly more symmetric, the bind pose; and the body's axes in it."""
    poses = [rest, bind_pose(rig, rest)]
    clouds = [samples.from_vertices @ rig.skin.vertices(pose) for pose in poses]
    planes = [symmetry_plane(cloud) for cloud in clouds]
    best = int(planes[1][1] < 0.9 * planes[0][1])
    heading, points = planes[best][0], clouds[best]
    if faces_backwards(points @ about(1, heading), by_convention=abs(heading) < 0.1):
        heading += np.pi
    T_world_body = np.eye(4)
    T_world_body[:3, :3] = size * about(1, heading)
    T_world_body[:3, 3] = points.mean(0)
    T_world_body[1, 3] = rig.skin.vertices(rest)[:, 1].min()
    return poses[best], T_world_body
