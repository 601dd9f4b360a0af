"""A RigNet rig's lines, which may come in any order."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from unicodedata import normalize

from ..gltf.nodes import MAX_JOINTS
from ..gltf.primitives import MAX_WEIGHT_SETS
from ..rig_folder import Unusable
from ..rig_numbers import number

FORMS = {
    "joints": "joints NAME X Y Z",
    "root": "root NAME",
    "hier": "hier PARENT CHILD",
    "skin": "skin VERTEX NAME WEIGHT NAME WEIGHT ...",
}


@dataclass
class TextRig:
    places: dict[str, list[float]] = field(default_factory=dict)
    """Where each joint is, in the mesh's space."""
    parent_of: dict[str, str] = field(default_factory=dict)
    weights: dict[int, dict[str, float]] = field(default_factory=dict)
    """For each of the OBJ's vertices, counted from 0."""


def parse(text: str) -> TextRig:
    lines: dict[str, list[tuple[int, str]]] = {keyword: [] for keyword in FORMS}
    for line, content in enumerate(normalize("NFC", text).splitlines(), 1):
        if (words := content.split(maxsplit=1)) and not words[0].startswith("#"):
            if (keyword := words[0].lower()) not in FORMS:
                raise Unusable(f"line {line}: expected joints, root, hier or skin, found {words[0][:40]!r}")
            lines[keyword].append((line, "".join(words[1:])))
    if not 0 < len(lines["joints"]) <= MAX_JOINTS:
        raise Unusable(f"it has {len(lines['joints']):,} joints lines, outside 1 to {MAX_JOINTS:,}")
    if not lines["skin"]:
        raise Unusable("it has no skin lines: it is a skeleton whose weights have not been predicted, or is cut short")
    rig = TextRig()
    for line, rest in lines["joints"]:
        name, *place = _words(rest, "joints", line)
        if rig.places.setdefault(name, point := [number(word, line) for word in place]) != point:
            raise Unusable(f"line {line}: there is a joint {name!r} already")
    for line, rest in lines["hier"]:
        parent, child = (_known(name, rig, line) for name in _words(rest, "hier", line))
        if rig.parent_of.setdefault(child, parent) != parent:
            raise Unusable(f"line {line}: {child!r} has the parent {rig.parent_of[child]!r} already")
    _check_tree(rig, [_known(_words(rest, "root", line)[0], rig, line) for line, rest in lines["root"]])
    for line, rest in lines["skin"]:
        _add_weights(rig, _words(rest, "skin", line), line)
    return rig


def _words(rest: str, keyword: str, line: int) -> list[str]:
    words = rest.partition(" #")[0].split()
    if not (len(words) % 2 if keyword == "skin" else len(words) == FORMS[keyword].count(" ")):
        raise Unusable(f"line {line}: expected '{FORMS[keyword]}', with no spaces in a name")
    return words


def _known(name: str, rig: TextRig, line: int) -> str:
    if name not in rig.places:
        nearest = get_close_matches(name[:100], rig.places, n=1, cutoff=0)[0]
        raise Unusable(f"line {line}: no joints line names {name[:40]!r}; the nearest is {nearest!r}")
    return name


def _check_tree(rig: TextRig, roots: list[str]) -> None:
    tops = [name for name in rig.places if name not in rig.parent_of]
    for name in rig.places:
        above, steps = name, 0
        while above in rig.parent_of:
            above, steps = rig.parent_of[above], steps + 1
            if steps > len(rig.places):
                raise Unusable(f"the parents of {name!r} form a cycle")
    if misplaced := [root for root in roots if root not in tops]:
        raise Unusable(f"its root {misplaced[0]!r} has the parent {rig.parent_of[misplaced[0]]!r}")
    if loose := [top for top in tops if top not in (roots or tops[:1])]:
        raise Unusable(f"no hier line gives {loose[0]!r} a parent, and it is not the root")


def _add_weights(rig: TextRig, words: list[str], line: int) -> None:
    if (vertex := number(words[0], line)) % 1 or vertex < 0:
        raise Unusable(f"line {line}: {words[0][:40]!r} is no number of a vertex")
    weights: dict[str, float] = {}
    for name, word in zip(words[1::2], words[2::2], strict=True):
        if (weight := number(word, line)) < 0:
            raise Unusable(f"line {line}: the weight {word} is negative")
        if weight > 1e-9:
            weights[name] = weights.get(_known(name, rig, line), 0) + weight
    if len(weights) > 4 * MAX_WEIGHT_SETS:
        raise Unusable(f"line {line} has {len(weights)} weights, over the limit of {4 * MAX_WEIGHT_SETS}")
    if rig.weights.setdefault(int(vertex), weights) != weights:
        raise Unusable(f"line {line}: vertex {int(vertex)} has other weights already")
