"""Which stage takes what."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .sources import Source
from .table import STAGES, Stage


@dataclass(frozen=True)
class Made:
    """The artifact of an earlier step, or one field of it."""

    step: str
    kind: str
    field: str | None = None


@dataclass(frozen=True)
class Step:
    """One use of a stage. A graph may use a stage several times, under different names."""

    name: str
    stage: Stage
    arguments: tuple[Made | Source | None, ...]
    about: Path | None = None
    """The user's file that an InputError of this step is about."""


class Graph:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        """In the order in which they run."""

    def add(self, stage: str, *arguments: Made | Source | None, name: str = "", about: Source | None = None) -> Made:
        step = Step(name or stage, STAGES[stage], arguments, about.path if about else None)
        self.steps.append(step)
        return Made(step.name, step.stage.makes)


def animation_steps(
    video: Source,
    rig: Source,
    masks: Source | None,
    examples: Sequence[Source] = (),
    via: Source | None = None,
    pairs: Source | None = None,
    bvh: bool = False,
) -> list[Step]:
    """With `via`, that rig is fitted by the very steps of a run on it alone, so the two runs share their artifacts."""
    graph = Graph()
    # The quick steps that can refuse an input come before the slow ones.
    footage = graph.add("decode", video, about=video)
    character = graph.add("ingest", via or rig, about=via or rig)
    own = graph.add("ingest", rig, name="target", about=rig) if via else character
    taught = graph.add("examples", own, *examples) if examples else own
    pairing = graph.add("pairs", character, own, *filter(None, [pairs])) if via else None
    if masks:
        subject = graph.add("masks", footage, masks, name="segment", about=masks)
    else:
        subject = graph.add("segment", footage, about=video)
    matches = graph.add("correspond", footage, subject, character, about=video)
    fit = graph.add("fit", footage, subject, character, matches, None, None, about=video)
    motion = graph.add("refine", character if via else taught, fit, None)
    if pairing:
        motion = graph.add("transfer", character, motion, taught, pairing)
    graph.add("export", _part(own, "rig"), motion, footage, _part(fit, "overlay"), about=rig)
    if bvh:
        graph.add("bvh", _part(own, "rig"), motion)
    return graph.steps


def _part(whole: Made, field: str) -> Made:
    return Made(whole.step, whole.kind, field)
