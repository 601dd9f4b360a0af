"""One colour for each face, from its material."""

import numpy as np
from jaxtyping import Float, Int, UInt8

from .accessors import read_floats
from .document import Document, Json, from_data_uri
from .pictures import decode_picture
from .primitives import per_vertex

TEXTURE_SIDE = 2048
CLAMP, MIRROR = 33071, 33648
# Barycentric centres of six of the nine equal triangles that tile a face, and of the face itself.
SAMPLES = np.array([[7, 1, 1], [1, 7, 1], [1, 1, 7], [4, 4, 1], [4, 1, 4], [1, 4, 4], [3, 3, 3]]) / 9
FINE = 100_000
"""So many faces are small enough for their centres to stand for them."""


def to_linear(srgb: np.ndarray) -> np.ndarray:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: np.ndarray) -> np.ndarray:
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


class Painter:
    """Decodes each image once."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.images: dict[int, np.ndarray | None] = {}

    def face_colours(
        self, primitive: Json, faces: Int[np.ndarray, "face 3"], vertex_count: int
    ) -> Float[np.ndarray, "face rgb"]:
        """sRGB of factor * mean texel * mean vertex colour, which are multiplied in linear light."""
        attributes = primitive["attributes"]
        material = self.document.entry("materials", primitive["material"]) if "material" in primitive else {}
        if older := material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness"):
            factor, texture = older.get("diffuseFactor"), older.get("diffuseTexture")
        else:
            surface = material.get("pbrMetallicRoughness", {})
            factor, texture = surface.get("baseColorFactor"), surface.get("baseColorTexture")
        colours = np.ones((len(faces), 3)) * np.array(factor or [1, 1, 1], float)[:3]
        if "COLOR_0" in attributes:
            painted = per_vertex(read_floats(self.document, attributes["COLOR_0"], "VEC3", "VEC4"), vertex_count)
            colours *= painted[faces, :3].mean(axis=1)
        if texture:
            colours *= self.mean_texels(texture, attributes, faces, vertex_count)
        return to_srgb(np.nan_to_num(colours).clip(0, 1))

    def mean_texels(self, use: Json, attributes: Json, faces: np.ndarray, vertex_count: int) -> np.ndarray:
        """White where the texture cannot be applied: the motion does not depend on it."""
        texture = self.document.entry("textures", use["index"])
        transform = use.get("extensions", {}).get("KHR_texture_transform", {})
        coordinates = attributes.get(f"TEXCOORD_{transform.get('texCoord', use.get('texCoord', 0))}")
        source = texture.get("source", texture.get("extensions", {}).get("EXT_texture_webp", {}).get("source"))
        if coordinates is None or source is None or (image := self.image(source)) is None:
            return np.ones(3)
        uv = per_vertex(read_floats(self.document, coordinates, "VEC2", finite=False), vertex_count)
        uv = np.nan_to_num(transformed(uv, transform), posinf=0, neginf=0)[faces]
        sampler = self.document.entry("samplers", texture["sampler"]) if "sampler" in texture else {}
        linear, total = to_linear(np.arange(256) / 255), np.zeros((len(faces), 3))
        samples = SAMPLES[-1:] if len(faces) > FINE else SAMPLES
        for sample in samples:
            u, v = (sample @ uv).T
            rows, columns = texel(v, len(image), sampler.get("wrapT")), texel(u, image.shape[1], sampler.get("wrapS"))
            total += linear[image[rows, columns]]
        return total / len(samples)

    def image(self, index: int) -> UInt8[np.ndarray, "height width rgb"] | None:
        entry = self.document.entry("images", index)
        if index not in self.images:
            data = from_data_uri(entry["uri"]) if "uri" in entry else self.document.view(entry["bufferView"])
            self.images[index] = decode_picture(data, TEXTURE_SIDE)
        return self.images[index]


def transformed(uv: Float[np.ndarray, "vertex 2"], transform: Json) -> Float[np.ndarray, "vertex 2"]:
    """uv' = offset + R(-rotation) (scale * uv), as KHR_texture_transform defines it."""
    cos, sin = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
    return (uv * transform.get("scale", [1, 1])) @ np.array([[cos, -sin], [sin, cos]]) + transform.get("offset", [0, 0])


def texel(coordinate: np.ndarray, size: int, wrap: int | None) -> np.ndarray:
    if wrap == MIRROR:
        coordinate = 1 - np.abs(coordinate % 2 - 1)
    elif wrap != CLAMP:
        coordinate = coordinate % 1
    return (coordinate * size).clip(0, size - 1).astype(int)
