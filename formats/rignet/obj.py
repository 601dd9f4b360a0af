"""An OBJ's triangles. Libraries merge or reorder its vertices, whose numbers a RigNet rig depends on."""

import re
from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Float, Int

from ..gltf.meshes import MAX_FACES, MAX_VERTICES
from ..rig_folder import Unusable
from ..rig_numbers import number

LISTS = ("v", "vt", "vn")


@dataclass(frozen=True)
class Obj:
    points: Float[np.ndarray, "vertex 3"]
    colours: Float[np.ndarray, "vertex 3"] | None
    uvs: Float[np.ndarray, "uv 2"]
    normals: Float[np.ndarray, "normal 3"]
    corners: Int[np.ndarray, "corner 3"]
    """Each one's vertex, uv and normal, from 0; -1 for none."""
    faces: dict[str, Int[np.ndarray, "face 3"]]
    """The corners of each material's triangles."""


@dataclass
class _Read:
    rows: dict[str, list[list[float]]] = field(default_factory=lambda: {name: [] for name in LISTS})
    corners: dict[tuple[int, ...], int] = field(default_factory=dict)
    seen: dict[str, int] = field(default_factory=dict)

    def corner(self, word: str, line: int) -> int:
        """From v, v/vt, v//vn or v/vt/vn, which count from 1, or back from -1."""
        indices = [-1, -1, -1]
        for place, (name, part) in enumerate(zip(LISTS, word.split("/", 2), strict=False)):
            if part or not place:
                count, index = len(self.rows[name]), number(part, line)
                if index % 1 or not 0 < abs(index) <= count:
                    raise Unusable(f"line {line}: a face uses {name} {part[:40]}, and there are {count:,} before it")
                indices[place] = int(index) - 1 if index > 0 else count + int(index)
        corner = self.corners.setdefault(tuple(indices), len(self.corners))
        if "-" not in word:
            self.seen[word] = corner
        return corner


def parse(text: str) -> Obj:
    """Polygons become fans. Lines, curves, groups and smoothing are left out."""
    read, faces, material, face_count = _Read(), {}, "", 0
    for line, content in enumerate(re.sub(r"\\\r?\n", " ", text).splitlines(), 1):
        keyword, *words = content.partition("#")[0].split() or [""]
        if keyword == "f":
            if len(words) < 3:
                raise Unusable(f"line {line}: a face has fewer than three corners")
            first, *others = [read.seen[word] if word in read.seen else read.corner(word, line) for word in words]
            triangles = faces.setdefault(material, [])
            for index in range(len(others) - 1):
                triangles += (first, others[index], others[index + 1])
            face_count += len(others) - 1
        elif keyword in LISTS:
            if len(words) < (needed := 1 if keyword == "vt" else 3):
                raise Unusable(f"line {line}: {keyword} has {len(words)} numbers, and needs {needed}")
            read.rows[keyword].append([number(word, line) for word in words])
        elif keyword == "usemtl":
            material = content.strip().removeprefix(keyword).strip()
        if face_count > MAX_FACES or max(len(read.corners), len(read.rows["v"])) > MAX_VERTICES:
            raise Unusable(f"it is over the limit of {MAX_VERTICES:,} vertices or {MAX_FACES:,} triangles")
    if not faces:
        raise Unusable("it has no faces: it is no OBJ mesh in UTF-8 text, or is cut short")
    points, uvs, normals = (read.rows[name] for name in LISTS)
    return Obj(
        points=np.array([row[:3] for row in points]),
        colours=np.array([row[3:6] for row in points]) if all(len(row) >= 6 for row in points) else None,
        uvs=np.array([[*row, 0][:2] for row in uvs]).reshape(-1, 2),
        normals=np.array([row[:3] for row in normals]).reshape(-1, 3),
        corners=np.array(list(read.corners)),
        faces={name: np.reshape(corners, (-1, 3)) for name, corners in faces.items()},
    )
