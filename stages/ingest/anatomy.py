"""Works out a rig's body: a humanoid's from its bones' roles, and any other from its geometry."""

from dataclasses import replace

import numpy as np

from ...kinematics.rotations import nearest_rotation
from ...kinematics.skeleton import descendants
from ...schemas.body import Body, stands_upright
from ...schemas.character import Character
from ...schemas.errors import InputError
from ...schemas.rig import Rig
from ...schemas.settings.ingest import IngestSettings
from .bones import choose_bones
from .creature import creature_roles
from .frame import BodyFrame, body_frame
from .given import Given, given_roles
from .humanoid.character import humanoid_character
from .humanoid.finding import by_names, by_shape
from .humanoid.poses import modelled_pose
from .humanoid.tree import Tree
from .light import MAX_FACES, simplify
from .limbs import bone_tips, consistent_mirror, number_limbs, sole_vertices
from .neutral import arms_down, symmetric_pose
from .rooting import rooted_in_the_middle
from .samples import Samples, sample_skin, vertex_node_weights
from .surface import even_surface, strongest
from .symmetry import mirror_bones

MAX_ANALYSED_FACES = 60_000
"""A skin with more is analysed by way of its light one."""


def analyse(rig: Rig, settings: IngestSettings) -> Character:
    if len(rig.skin.faces) > MAX_FACES:
        rig = replace(rig, simplified=simplify(rig.skin, rig.skin.vertices(rig.skeleton.world())))
    skin = rig.skin if len(rig.skin.faces) <= MAX_ANALYSED_FACES else rig.light_skin
    character = _character(replace(rig, skin=skin), settings)
    up, notes = character.rig.up, character.rig.notes
    if up != rig.up and settings.up == "auto":
        notes = (*notes, f"its {up} axis is taken to be up; if that is wrong, set ingest.up")
    if settings.roles and character.body.is_upright and not character.body.is_humanoid:
        notes = (*notes, "with the roles that are set, it is not taken for a humanoid; see `rotorig roles`")
    return replace(character, rig=replace(rig, up=up, notes=notes), given_roles=tuple(settings.roles))


def _character(rig: Rig, settings: IngestSettings) -> Character:
    rest = rig.skeleton.world()
    samples = sample_skin(rig, rig.skin.vertices(rest), settings.points)
    tree, modelled = Tree(rig, samples), modelled_pose(rig)
    given = given_roles(rig.skeleton, settings.roles)
    poses = [tree.posed(modelled), tree.posed(rest)]
    found = by_names(poses, given)
    if found and (character := humanoid_character(tree, modelled, found, settings)):
        return character
    frame = body_frame(rig, samples, settings)
    if (found := by_shape(poses[0], frame, given)) and (
        character := humanoid_character(tree, modelled, found, settings)
    ):
        return character
    return _creature(rig, samples, frame, given, settings)


def _creature(rig: Rig, samples: Samples, frame: BodyFrame, given: Given, settings: IngestSettings) -> Character:
    T_world_body = frame.T_world_body
    rest, symmetric = (np.linalg.inv(T_world_body) @ world for world in (rig.skeleton.world(), frame.pose))

    points = samples.from_vertices @ rig.skin.vertices(symmetric)
    bones = choose_bones(rig, symmetric[:, :3, 3], points, samples.node_weights, settings.smallest_part)
    node_to_bone = (bones.carrier[:, None] == np.arange(len(bones.node))).astype(float)
    weights = samples.node_weights @ node_to_bone
    branch_weights = weights @ descendants(bones.parents).T
    centres = branch_weights.T @ points / np.maximum(branch_weights.sum(0), 1e-12)[:, None]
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
    if stands_upright(points):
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
    if loose := [node for node in given.values() if node is not None and bones.carrier[node] < 0]:
        raise InputError(f"{rig.skeleton.names[loose[0]]!r} moves none of the skin, so it cannot have a role")
    given = {role: node if node is None else int(bones.carrier[node]) for role, node in given.items()}
    body = replace(body, roles=creature_roles(body, given))
    return rooted_in_the_middle(
        Character(replace(rig, up=frame.up), body, T_world_body, T_world_body @ neutral, bones.node, bones.carrier)
    )
