"""The animated character for the page's own 3D viewer, which so needs nothing of the rig's file format."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float, Int
from scipy.ndimage import gaussian_filter1d

from ..schemas.character import Character
from ..schemas.motion import Motion
from ..schemas.rig import Clip, Skin
from .packing import Data, packed, packed_shares

INFLUENCES = 4
FRAMING_VERTICES = 500
FOLLOW_SECONDS = 0.4


def puppet(character: Character, motion: Motion | None, poses: Int[np.ndarray, "pose"]) -> Data:
    """In these frames of the clip, or at rest. Lengths are in the character's sizes, over a floor at y = 0."""
    skeleton, skin, R_level_world = character.rig.skeleton, character.rig.light_skin, character.rig.R_level_world
    rest = skin.vertices(skeleton.world()) @ R_level_world.T
    size, (x, _, z) = np.ptp(rest, axis=0).max(), rest.mean(axis=0)
    T_page_world = np.eye(4)
    T_page_world[:3] = np.column_stack([R_level_world, [-x, -rest[:, 1].min(), -z]]) / size
    clip = _frames_of(motion.clip, poses) if motion else None
    world = T_page_world @ skeleton.world(clip).reshape(-1, len(skeleton.names), 4, 4)

    bindings, weights = _strongest(skin)
    used, bindings = np.unique(bindings, return_inverse=True)
    few = np.r_[0 : len(rest) : len(rest) // FRAMING_VERTICES + 1, rest.argmin(axis=0), rest.argmax(axis=0)]
    points = _only(skin, few).vertices(world)
    aims = _followed((points.min(axis=1) + points.max(axis=1)) / 2, clip)
    forward = R_level_world @ character.T_world_body[:3, 2]
    facing = float(np.arctan2(forward[0], forward[2]))
    angles = _angles(motion.R_camera_world[poses] @ R_level_world.T) if motion else [facing + 0.9, 0.25]
    data = {
        "positions": packed(skin.positions, np.float32),
        "bindings": packed(bindings, np.uint16),
        "weights": packed_shares(weights),
        "faces": packed(skin.faces, np.uint16 if len(skin.positions) < 2**16 else np.uint32),
        "colours": packed_shares(skin.face_colours),
        "bindingCount": len(used),
        "matrices": packed((world[:, skin.binding_node[used]] @ skin.inverse_bind[used])[..., :3, :], np.float32),
        "aims": packed(aims, np.float32),
        "radius": float(np.nan_to_num(np.linalg.norm(points - aims[:, None], axis=-1)).max()) or 1,
        "facing": facing,
        "angles": packed(angles, np.float32),
    }
    if motion and clip and motion.limbs == character.body.limb_names:
        data["feet"] = packed(_feet(character, clip, motion.contacts[poses], T_page_world), np.float32)
    return data


def _strongest(skin: Skin) -> tuple[np.ndarray, np.ndarray]:
    """Exactly INFLUENCES bindings and weights for each vertex."""
    order = np.argsort(-skin.weights, axis=1)[:, :INFLUENCES]
    bindings, weights = (np.take_along_axis(table, order, axis=1) for table in (skin.bindings, skin.weights))
    padding = (0, 0), (0, INFLUENCES - order.shape[1])
    return np.pad(bindings, padding, "edge"), np.pad(weights, padding)


def _only(skin: Skin, vertices: np.ndarray) -> Skin:
    return replace(
        skin, positions=skin.positions[vertices], bindings=skin.bindings[vertices], weights=skin.weights[vertices]
    )


def _frames_of(clip: Clip, frames: np.ndarray) -> Clip:
    parts = clip.seconds, clip.translation, clip.rotation_xyzw, clip.scale
    return Clip(clip.name, *(part[frames] for part in parts))


def _followed(centres: Float[np.ndarray, "pose 3"], clip: Clip | None) -> np.ndarray:
    """Steady travel is followed exactly, and the rest smoothly."""
    if clip is None or len(centres) < 3:
        return centres
    steady = np.linspace(centres[0], centres[-1], len(centres))
    sigma = min(FOLLOW_SECONDS / np.diff(clip.seconds).mean(), len(centres))
    return steady + gaussian_filter1d(centres - steady, sigma, axis=0)


def _angles(R_camera_world: Float[np.ndarray, "pose 3 3"]) -> Float[np.ndarray, "pose 2"]:
    """The camera's azimuth from +z towards +x, and its elevation."""
    x, y, z = -R_camera_world[:, 2].T
    return np.column_stack([np.arctan2(x, z), np.arcsin(y.clip(-1, 1))])


def _feet(character: Character, clip: Clip, contacts: np.ndarray, T_page_world: np.ndarray) -> np.ndarray:
    """For each pose and leg: x and z of the sole, and whether it is down."""
    body, T_page_body = character.body, T_page_world @ character.T_world_body
    soles = body.sole_points(character.poses(clip)) @ T_page_body[:3, :3].T + T_page_body[:3, 3]
    feet = np.zeros((len(soles), len(body.legs), 3))
    for number, leg in enumerate(body.legs):
        feet[:, number] = np.column_stack([soles[:, body.sole_limb == leg].mean(axis=1)[:, ::2], contacts[:, leg]])
    return feet
