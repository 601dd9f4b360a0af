"""What a term of the objective is, and what it is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from ..body.parts import Part
from ..body.posing import Posed
from ..problem import Problem
from ..solver.equations import Frame
from ..travel import Travel

RATE = 24
"""Whatever is stated for a step in time is stated for so many a second."""


@dataclass(frozen=True)
class Stretch:
    """Some frames in a row."""

    problem: Problem
    frames: slice
    posed: Posed
    """Each array has a first axis for the frames."""
    travel: Travel
    """Of the whole clip."""

    @property
    def poses(self) -> Float[np.ndarray, "frame dof"]:
        return self.travel.poses[self.frames]

    @property
    def seconds(self) -> Float[np.ndarray, "frame"]:
        return self.travel.seconds[self.frames]

    @property
    def gaps(self) -> slice:
        return slice(self.frames.start, self.frames.stop - 1)


class System(NamedTuple):
    """The normal equations of a stretch."""

    H: Float[np.ndarray, "frame dof dof"]
    next: Float[np.ndarray, "frame dof dof"]
    """The block at the next frame's rows and this one's columns."""
    next_but_one: Float[np.ndarray, "frame dof"]
    """The diagonal of that block for the frame after it."""
    g: Float[np.ndarray, "frame dof"]

    @classmethod
    def empty(cls, count: int, size: int) -> "System":
        return cls(*np.zeros((2, count, size, size)), *np.zeros((2, count, size)))

    def add_within(
        self, J: Float[np.ndarray, "frame row dof"], residuals: np.ndarray, weights: np.ndarray, first: int = 0
    ) -> None:
        """Residuals that each depend on one frame. J may stop short of the numbers that play no part."""
        weighted, frames, dofs = weights[..., None] * J, slice(first, first + len(J)), slice(J.shape[2])
        self.H[frames, dofs, dofs] += weighted.swapaxes(1, 2) @ J
        self.g[frames, dofs] += (weighted * residuals[..., None]).sum(1)

    def add_between(
        self, early: Float[np.ndarray, "gap row dof"], late: np.ndarray, residuals: np.ndarray, weights: np.ndarray
    ) -> None:
        """Residuals that each depend on a frame and the next, by these two Jacobians."""
        self.add_within(early, residuals, weights)
        self.add_within(late, residuals, weights, 1)
        self.next[:-1, : late.shape[2], : early.shape[2]] += (weights[..., None] * late).swapaxes(1, 2) @ early


NO_SYSTEM = System.empty(0, 0)
"""For compiled code, which takes no None."""


@dataclass(frozen=True)
class Candidate:
    """A part fitted to one frame of a sweep."""

    frame: int
    pose: Float[np.ndarray, "dof"]
    cost: float
    """In that frame alone."""
    points: Float[np.ndarray, "point 3"]
    pixels: Float[np.ndarray, "point 2"]
    front: Int[np.ndarray, "sample"]
    R_camera_root: Float[np.ndarray, "3 3"]


@dataclass(frozen=True)
class Sweeping:
    """What a sweep tells the terms before it starts."""

    problem: Problem
    bones: Bool[np.ndarray, "bone"]
    part: Part
    way: int
    present: Stretch
    """The whole clip as it is; only some frames of a long one are posed."""
    try_exchange: Callable[[int], tuple[Candidate, Candidate]]
    """Fits a frame as it is, and with left and right exchanged."""


class PathCost:
    """A term's part in a sweep. Each path through the frames so far has a memory, which is None before the first."""

    is_idle = False
    """Whether it has nothing to say of this part."""

    def __init__(self, weight: float, sweep: Sweeping) -> None:
        self.weight, self.sweep = weight, sweep

    def observe(self, candidate: Candidate) -> Any:
        raise NotImplementedError

    def cost(self, memory: Any, observed: Any, lapse: float) -> float:
        """Of going on to a candidate, `lapse` steps of 1 / RATE later."""
        raise NotImplementedError

    def remember(self, memory: Any, observed: Any, lapse: float) -> Any:
        return observed

    def final_cost(self, memory: Any) -> float:
        return 0.0


@dataclass(frozen=True)
class Term:
    name: str
    """Its weight is the setting of this name under `fit.search`."""
    data: Callable[[Problem], Any] = lambda problem: 0
    """What its compiled function needs."""
    in_frame: Callable[[float, Any, Frame], float] | None = None
    """Compiled: its cost in a frame, from the weight and that data. It adds its residuals to the frame's equations."""
    on_front: Callable[[float, Any, Frame], float] | None = None
    """Compiled: a cost that depends on which points are in front, and has no residuals."""
    over_time: Callable[[float, Stretch, System | None], Float[np.ndarray, "frame"]] | None = None
    """Its cost in each frame of a stretch. It adds its residuals to the system, if given one."""
    along_path: type[PathCost] | None = None
    pull: float = 1.0
    """The share of its weight with which it moves the poses. With 0 it only judges between answers."""
    rank: float = 1.0
    """The share with which it judges between whole answers."""


SHAPE_RANK = 0.5
"""The rank of the terms that any camera can satisfy: a body can be bent to any outline."""
