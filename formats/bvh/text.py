"""A BVH file's content as it stands, and its text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Float

from ..gltf.clips import MAX_POSES
from ..gltf.nodes import MAX_JOINTS
from ..rig_folder import Unusable
from ..rig_numbers import number

CHANNELS = tuple(axis + kind for kind in ("position", "rotation", "scale") for axis in "XYZ")


@dataclass
class Joint:
    name: str
    parent: int
    offset: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    channels: list[str] = field(default_factory=list)
    ends: list[list[float]] = field(default_factory=list)
    """The offsets of its End Sites."""


@dataclass(frozen=True)
class Bvh:
    joints: list[Joint]
    """Depth first."""
    frame_time: float
    values: Float[np.ndarray, "frame channel"]


class Words:
    """The words of the hierarchy one by one, since exporters break their lines in many ways."""

    def __init__(self, lines: list[str]) -> None:
        self.line, self.waiting = 0, []
        self.lines = lines

    def next(self) -> str:
        while not self.waiting:
            if self.line == len(self.lines):
                raise Unusable("it ends before its MOTION part" if self.line else "it is empty")
            self.waiting = re.findall(r"[{}]|[^\s{}]+", self.lines[self.line])[::-1]
            self.line += 1
        return self.waiting.pop()

    def name(self) -> str:
        """The rest of the line, up to a brace."""
        words = []
        while self.waiting and self.waiting[-1] != "{":
            words.append(self.waiting.pop())
        return " ".join(words)

    def expect(self, wanted: str) -> None:
        if (word := self.next()).upper() != wanted:
            raise self.fault(f"expected {wanted}, found {word[:40]!r}")

    def offset(self) -> list[float]:
        return [number(self.next(), self.line) for _ in range(3)]

    def fault(self, cause: str) -> Unusable:
        return Unusable(f"line {self.line}: {cause}")


def parse(text: str) -> Bvh:
    words, joints, open_joints = Words(text.splitlines()), [], []
    words.expect("HIERARCHY")
    while (word := words.next()).upper() != "MOTION" or open_joints or not joints:
        keyword, joint = word.upper(), joints[open_joints[-1]] if open_joints else None
        if keyword == ("JOINT" if joint else "ROOT"):
            if len(joints) == MAX_JOINTS:
                raise Unusable(f"it is over the limit of {MAX_JOINTS:,} joints")
            joints.append(Joint(words.name(), open_joints[-1] if joint else -1))
            open_joints.append(len(joints) - 1)
            words.expect("{")
        elif joint and keyword == "OFFSET":
            joint.offset = words.offset()
        elif joint and keyword == "CHANNELS":
            joint.channels = _channels(words)
        elif joint and keyword == "END":
            words.name()
            words.expect("{")
            words.expect("OFFSET")
            joint.ends.append(words.offset())
            words.expect("}")
        elif joint and keyword == "}":
            open_joints.pop()
        else:
            raise words.fault(
                f"expected {'JOINT, OFFSET, CHANNELS, End Site or }' if joint else 'ROOT'}, found {word[:40]!r}"
            )
    return Bvh(joints, *_motion(words.lines, words.line, joints))


def _channels(words: Words) -> list[str]:
    if (count := words.next()) not in list("0123456789"):
        raise words.fault(f"{count[:40]!r} is no number of channels")
    channels = [words.next().capitalize() for _ in range(int(count))]
    for channel in channels:
        if channel not in CHANNELS:
            raise words.fault(f"{channel[:40]!r} is no channel; they are named like Xposition and Zrotation")
    return channels


def _motion(lines: list[str], start: int, joints: list[Joint]) -> tuple[float, np.ndarray]:
    rows = [(line, text) for line, text in enumerate(lines[start:], start + 1) if text.strip()]
    if len(rows) < 2:
        raise Unusable("it ends before its Frames and Frame Time lines")
    frames, frame_time = _heading(*rows[0], "Frames"), _heading(*rows[1], "Frame Time")
    if not 1e-5 <= frame_time <= 3600 and frames > 1:
        raise Unusable(f"line {rows[1][0]}: a Frame Time of {frame_time:g} seconds is not possible")
    if frames * len(joints) > MAX_POSES:
        raise Unusable(f"it is over the limit of {MAX_POSES:,} poses (frames times joints)")
    if len(rows) - 2 != frames:
        raise Unusable(f"line {rows[0][0]} announces {frames:g} frames, but {len(rows) - 2} lines follow")
    width, values = sum(len(joint.channels) for joint in joints), []
    for line, text in rows[2:]:
        if len(cells := text.split()) != width:
            raise Unusable(f"line {line} has {len(cells)} numbers for {width} channels")
        values.append(np.array([number(cell, line) for cell in cells]))
    return frame_time, np.array(values).reshape(len(values), width)


def _heading(line: int, text: str, title: str) -> float:
    name, _, value = text.partition(":")
    if name.lower().split() != title.lower().split():
        raise Unusable(f"line {line}: expected '{title}:', found {text.strip()[:40]!r}")
    return number(value.strip(), line)


def unparse(bvh: Bvh) -> str:
    return "\n".join(_lines(bvh)) + "\n"


def _lines(bvh: Bvh) -> Iterator[str]:
    def numbers(values: list[float] | np.ndarray) -> str:
        return " ".join(f"{value:.7g}" for value in np.round(values, 9) + 0.0)

    def close_down_to(parent: int) -> Iterator[str]:
        while open_joints and open_joints[-1] != parent:
            ends, indent = bvh.joints[open_joints.pop()].ends, "\t" * len(open_joints)
            for end in ends:
                yield from (f"{indent}\t{line}" for line in ("End Site", "{", f"\tOFFSET {numbers(end)}", "}"))
            yield indent + "}"

    open_joints: list[int] = []
    yield "HIERARCHY"
    for index, joint in enumerate(bvh.joints):
        yield from close_down_to(joint.parent)
        head = f"{'JOINT' if open_joints else 'ROOT'} {joint.name}"
        channels = " ".join([str(len(joint.channels)), *joint.channels])
        for line in (head, "{", f"\tOFFSET {numbers(joint.offset)}", f"\tCHANNELS {channels}"):
            yield "\t" * len(open_joints) + line
        open_joints.append(index)
    yield from close_down_to(-1)
    yield from ("MOTION", f"Frames: {len(bvh.values)}", f"Frame Time: {bvh.frame_time:.8g}")
    yield from map(numbers, bvh.values)
