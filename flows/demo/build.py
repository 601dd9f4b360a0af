"""A four-legged creature's proportions, and the skeleton that they give. +Y is up, +Z ahead, +X its left."""

from dataclasses import dataclass

import numpy as np

from ...schemas.rig import Skeleton

LEGS = ("hind.L", "front.L", "hind.R", "front.R")
"""In the order in which they step."""
ANKLE_HEIGHT = 0.16
"""As a share of the leg's length."""


@dataclass(frozen=True)
class Build:
    """Lengths are in metres, and colours sRGB from 0 to 1."""

    body_length: float = 0.62
    """From the hips to the shoulders."""
    body_radius: float = 0.16
    leg_length: float = 0.56
    leg_radius: float = 0.04
    neck_length: float = 0.3
    neck_degrees: float = 48
    """Above the level."""
    head_length: float = 0.3
    ear_length: float = 0.13
    tail_length: float = 0.42
    coat: tuple[float, float, float] = (0.42, 0.56, 0.74)
    patches: tuple[float, float, float] | None = None
    """The colour of the markings, if it has any."""
    detail: int = 1
    """Multiplies the vertices along and around each part."""
    ik_feet: bool = False
    """The feet are children of the root, as IK controls are, and move by translation."""
    own_walk: bool = False
    """The file holds the walk as a clip."""


CHARACTER = Build()
ACTOR = Build(
    body_length=0.74,
    body_radius=0.2,
    leg_length=0.6,
    leg_radius=0.047,
    neck_length=0.3,
    neck_degrees=36,
    head_length=0.35,
    ear_length=0.11,
    tail_length=0.5,
    coat=(0.93, 0.68, 0.4),
    patches=(0.42, 0.22, 0.12),
    detail=4,
)


def ahead(degrees: float) -> np.ndarray:
    """The unit vector that far above +Z."""
    return np.array([0, np.sin(np.radians(degrees)), np.cos(np.radians(degrees))])


def joints(build: Build) -> dict[str, tuple[str | None, np.ndarray]]:
    """Each joint's parent and its place in the world at rest; depth first, as `read_rig` lists them."""
    back, half, radius = build.leg_length + 0.2 * build.body_radius, build.body_length / 2, build.body_radius
    neck = np.array([0, back + 0.25 * radius, half + 0.45 * radius])
    tail = np.array([0, back + 0.55 * radius, -half - 0.6 * radius])
    bend = tail + ahead(195) * build.tail_length / 3
    tree: dict[str, tuple[str | None, np.ndarray]] = {
        "root": (None, np.zeros(3)),
        "hips": ("root", np.array([0, back, -half])),
        "spine": ("hips", np.array([0, back, 0])),
        "chest": ("spine", np.array([0, back, half])),
        "neck": ("chest", neck),
        "head": ("neck", neck + ahead(build.neck_degrees) * build.neck_length),
        "tail1": ("hips", tail),
        "tail2": ("tail1", bend),
        "tail3": ("tail2", bend + ahead(225) * build.tail_length / 3),
    }
    for leg in LEGS:
        end = 1 if leg.startswith("front") else -1
        top = np.array([(0.55 if leg.endswith("L") else -0.55) * radius, build.leg_length, end * half])
        ankle = top * (1, ANKLE_HEIGHT, 1)
        # A front knee points forward and a hock back.
        knee = 0.45 * top + 0.55 * ankle + (0, 0, end * 0.1 * build.leg_length)
        tree[f"upper_{leg}"] = ("chest" if end > 0 else "hips", top)
        tree[f"lower_{leg}"] = (f"upper_{leg}", knee)
        tree[f"foot_{leg}"] = ("root" if build.ik_feet else f"lower_{leg}", ankle)

    def below(parent: str | None) -> list[str]:
        return [name for child in tree if tree[child][0] == parent for name in (child, *below(child))]

    return {name: tree[name] for name in below(None)}


def skeleton_of(build: Build) -> Skeleton:
    """The joints, none of them turned at rest, and last the node of the mesh."""
    tree = joints(build) | {"creature": (None, np.zeros(3))}
    names = tuple(tree)
    return Skeleton(
        names=names,
        parents=np.array([names.index(parent) if parent else -1 for parent, _ in tree.values()]),
        file_index=np.arange(len(names)),
        is_joint=np.array(names) != "creature",
        translation=np.array([place - (tree[parent][1] if parent else 0) for parent, place in tree.values()]),
        rotation_xyzw=np.tile([0.0, 0, 0, 1], (len(names), 1)),
        scale=np.ones((len(names), 3)),
    )
