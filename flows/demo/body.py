"""The creature's surface: closed tubes that run along its bones."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int
from scipy.interpolate import PchipInterpolator

from .build import LEGS, Build, ahead, joints

Station = tuple[np.ndarray, float, str]
"""A point on a tube's axis, the radius there, and the joint that carries it."""
UP = np.array([0, 1.0, 0])
DARK = (0.13, 0.11, 0.11)


@dataclass(frozen=True)
class Surface:
    positions: Float[np.ndarray, "vertex 3"]
    weights: Float[np.ndarray, "vertex joint"]
    colours: Float[np.ndarray, "vertex rgb"]
    faces: Int[np.ndarray, "face 3"]


def surface_of(build: Build) -> Surface:
    at = {name: place for name, (_, place) in joints(build).items()}
    r, head, gaze, z = build.body_radius, build.head_length, ahead(-22), np.array([0, 0, 1.0])
    skull, nose = at["head"] + 0.12 * head * gaze, at["head"] + 0.85 * head * gaze
    trunk = [(at["hips"] - 0.95 * r * z, 0, "hips"), (at["hips"] - 0.7 * r * z, 0.65 * r, "hips")]
    trunk += [(at["hips"], 0.97 * r, "hips"), (at["spine"] - 0.08 * r * UP, 0.97 * r, "spine")]
    trunk += [(at["chest"] - 0.3 * r * z, 1.05 * r, "chest"), (at["chest"] + 0.6 * r * z, 0.72 * r, "chest")]
    trunk += [(at["chest"] + 0.95 * r * z, 0, "chest")]
    neck = [(at["chest"] - 0.3 * r * z, 0, "chest"), (at["neck"], 0.68 * r, "chest")]
    neck += [((at["neck"] + at["head"]) / 2, 0.48 * r, "neck"), (at["head"], 0.22 * head, "head"), (skull, 0, "head")]
    profile = [(-0.25, 0), (-0.15, 0.21), (0.12, 0.29), (0.48, 0.18), (0.8, 0.13), (0.88, 0)]
    tail = [(at["tail1"] + 0.3 * r * z, 0, "hips"), (at["tail1"], 0.2 * r, "hips")]
    tail += [(at["tail2"], 0.16 * r, "tail1"), (at["tail3"], 0.2 * r, "tail2")]
    tail += [(at["tail3"] + ahead(240) * build.tail_length * s, w * r, "tail3") for s, w in ((0.2, 0.2), (0.4, 0))]
    parts = [tube(build, stations) for stations in (trunk, neck, tail)]
    parts.append(tube(build, [(at["head"] + along * head * gaze, wide * head, "head") for along, wide in profile]))
    parts.append(tube(build, ball(nose + 0.03 * head * UP, 0.075 * head), DARK))
    for side in (1, -1):
        base, ear = skull + head * np.array([0.15 * side, 0.16, -0.1]), np.array([0.35 * side, 1, -0.25])
        profile = [(0, 0), (0.2, 0.24), (0.6, 0.24), (1.2, 0)]
        parts.append(
            tube(build, [(base + s * build.ear_length * ear, w * build.ear_length, "head") for s, w in profile])
        )
        parts.append(tube(build, ball(skull + head * np.array([0.2 * side, 0.05, 0.17]), 0.05 * head), DARK))
    parts += [tube(build, leg_stations(build, leg, at)) for leg in LEGS]
    starts = np.cumsum([0] + [len(part.positions) for part in parts[:-1]])
    return Surface(
        np.concatenate([part.positions for part in parts]),
        np.concatenate([part.weights for part in parts]),
        np.concatenate([part.colours for part in parts]),
        np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)]),
    )


def leg_stations(build: Build, leg: str, at: dict[str, np.ndarray]) -> list[Station]:
    upper, lower, foot = (f"{bone}_{leg}" for bone in ("upper", "lower", "foot"))
    girdle, radius = "chest" if leg.startswith("front") else "hips", build.leg_radius
    sole = at[foot] * (1, 0, 1) + (0, 0, 0.5 * radius)
    return [
        (at[upper] + 0.7 * build.body_radius * UP, 0, girdle),
        (at[upper] + 0.2 * build.body_radius * UP, 2.0 * radius, girdle),
        (0.6 * at[upper] + 0.4 * at[lower], 1.7 * radius, upper),
        (0.15 * at[upper] + 0.85 * at[lower], 1.08 * radius, upper),
        (0.8 * at[lower] + 0.2 * at[foot], 0.9 * radius, lower),
        (0.2 * at[lower] + 0.8 * at[foot], 0.75 * radius, lower),
        (0.8 * at[foot] + 0.2 * sole, 0.9 * radius, foot),
        (sole + 0.4 * radius * UP, 1.2 * radius, foot),
        (sole, 1.15 * radius, foot),
        (sole - 1e-4 * radius * UP, 0, foot),
    ]


def ball(centre: np.ndarray, radius: float) -> list[Station]:
    return [(centre + radius * np.array([0, 0, z]), radius * (1 - z * z) ** 0.5, "head") for z in (-1, -0.5, 0.5, 1)]


def tube(build: Build, stations: list[Station], colour: tuple[float, float, float] | None = None) -> Surface:
    """Rings through `stations`, whose first and last have no radius. Weights blend from each station to the next."""
    names, sides = list(joints(build)), 12 * build.detail
    centres, radii, carriers = zip(*stations, strict=True)
    knots, along = (
        np.arange(len(stations)),
        np.linspace(0, len(stations) - 1, 3 * build.detail * (len(stations) - 1) + 1),
    )
    axis = PchipInterpolator(knots, np.array(centres))(along)
    forward = np.gradient(axis, axis=0)
    forward /= np.linalg.norm(forward, axis=1, keepdims=True)
    across = np.cross(forward, (1, 0, 0))  # no tube runs along x
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    angle = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    rings = np.cos(angle) * across[:, None] + 0.9 * np.sin(angle) * np.cross(forward, across)[:, None]
    positions = (axis[:, None] + PchipInterpolator(knots, radii)(along)[:, None, None] * rings).reshape(-1, 3)
    positions[:, 1] = positions[:, 1].clip(0)  # flat soles
    weights = np.stack([np.interp(along, knots, np.array(carriers) == name) for name in names], 1).repeat(sides, 0)

    grid = np.arange(len(positions)).reshape(-1, sides)
    grid[0], grid[-1] = grid[0, 0], grid[-1, 0]  # each end is one vertex
    a, b, c, d = grid[:-1], np.roll(grid[:-1], -1, 1), np.roll(grid[1:], -1, 1), grid[1:]
    faces = np.concatenate([np.stack([a, b, c], -1)[1:], np.stack([a, c, d], -1)[:-1]]).reshape(-1, 3)
    used, faces = np.unique(faces, return_inverse=True)
    colours = np.tile(colour, (len(used), 1)) if colour else coat(build, positions[used])
    return Surface(positions[used], weights[used], colours, faces.reshape(-1, 3))


def coat(build: Build, positions: Float[np.ndarray, "vertex 3"]) -> Float[np.ndarray, "vertex rgb"]:
    """Patches where a sum of random waves is high, and dark hooves."""
    colours = np.tile(build.coat, (len(positions), 1))
    if build.patches:
        random = np.random.default_rng(4)
        waves = np.sin(positions @ random.normal(0, 26, (3, 16)) + random.uniform(0, 2 * np.pi, 16)).sum(axis=1)
        colours += (waves[:, None] - 1).clip(0, 1) * (np.array(build.patches) - colours)
    colours[positions[:, 1] < 0.07 * build.leg_length] = DARK
    return colours
