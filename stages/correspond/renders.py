"""Pictures of the rig from all round, in its neutral pose."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, UInt8

from ...kinematics.rotations import about
from ...schemas.character import Character
from ...splatting.triangles import draw, project, rasterise

LOW, HIGH, LOW_SHARE = 10, 45, 0.6
"""Two rings of cameras, at these degrees of elevation."""
DISTANCE, SIDE = 3.0, 448


@dataclass(frozen=True)
class Render:
    picture: UInt8[np.ndarray, "height width rgb"]
    mask: Bool[np.ndarray, "height width"]
    direction: Float[np.ndarray, "xyz"]
    pixels: Float[np.ndarray, "point xy"]
    sees: Bool[np.ndarray, "point"]


def render_views(character: Character, count: int) -> list[Render]:
    skin, surface = character.rig.light_skin, character.body.surface
    vertices = skin.vertices(np.linalg.inv(character.T_world_body) @ character.neutral)
    centre = (surface.points.min(0) + surface.points.max(0)) / 2
    focal = 0.42 * SIDE * DISTANCE / np.linalg.norm(surface.points - centre, axis=1).max()
    K = np.array([[focal, 0, SIDE / 2], [0, focal, SIDE / 2], [0, 0, 1]])
    # A black coat would hide the form that the features are to describe.
    colours = 0.2 + 0.7 * skin.face_colours
    renders = []
    low = 2 * round(LOW_SHARE * count / 2)
    rings = [(360 * i / number, up) for number, up in ((low, LOW), (count - low, HIGH)) for i in range(number)]
    for azimuth, elevation in np.radians(rings):
        R_camera_body = about(0, np.pi + elevation) @ about(1, -azimuth)
        mesh, points = ((at - centre) @ R_camera_body.T + [0, 0, DISTANCE] for at in (vertices, surface.points))
        depth = rasterise(project(mesh, K), mesh[:, 2], skin.faces, SIDE, SIDE)[1]
        pixels = project(points, K)
        column, row = np.clip(pixels.astype(int), 0, SIDE - 1).T
        picture, mask = draw(mesh, skin.faces, colours, K, SIDE, SIDE, supersample=2)
        renders.append(Render(picture, mask, -R_camera_body[2], pixels, points[:, 2] < depth[row, column] + 0.01))
    return renders
