"""Takes on one target, as one file."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from ...schemas.character import Character
from ...schemas.errors import InputError
from ...schemas.pairs import Pair
from ...schemas.rig import Clip
from ...schemas.settings import Settings
from ...stages.convert import convert
from ...stages.export import prepare
from ...stages.finish import finish
from ...stages.ingest import character_of
from ...stages.retarget import Figure, carry, choose_pairs, doubts
from ...stages.retarget.stages import pair_bones, unfilmed, with_examples
from ..aside import aside
from ..results import Retargeted
from .request import Request
from .takes import Take


class Target:
    def __init__(self, file: Path, request: Request) -> None:
        self.file, self.request, self.settings = file, request, request.settings
        self.character: Character = character_of(file, request.settings.ingest)
        taught = with_examples(self.character, *request.examples) if request.examples else self.character
        self.examples = taught.rig.clips

    def perform(self, takes: Sequence[Take], output: Path) -> tuple[Retargeted, bytes]:
        exports, notes, faults, pairs = [], [f"{self.file}: {line}" for line in self.character.rig.notes], [], ()
        for take in takes:
            export, about = self.settings.export, f"{take.clip.name}: " * self.request.has_several_clips
            if export.clip_name == Settings().export.clip_name:
                export = export.model_copy(update={"clip_name": take.clip.name})
            pairs = pair_bones(take.performer, self.character, *filter(None, [self.request.pairs])).pairs
            carried, check = self._carried(take, pairs)
            with aside() as start, _about(f"{take.file}: {about}"):
                doubted = start(check)
                motion = finish(self.character, unfilmed(self.character, carried), 0, self.settings.finishing())
            exports.append(prepare(self.character, motion, export))
            notes += [*self._notes(take), *(about + line for line in (*motion.notes, *exports[-1].notes))]
            faults += [about + line for line in doubted.result()]
        with _about(f"{self.file}: "):
            file = convert(self.character.rig, output.suffix, *exports)
        notes += [f"{self.file}: {line}" for line in file.notes]
        examples, clips = (tuple(clip.name for clip in some) for some in (self.examples, (e.clip for e in exports)))
        told = Retargeted(output, pairs, examples, tuple(dict.fromkeys(notes)), tuple(faults), clips)
        return told, file.content.tobytes()

    def _carried(self, take: Take, pairs: Sequence[Pair]) -> tuple[Clip, Callable[[], tuple[str, ...]]]:
        """The clip on the target, and the check that gives its faults."""
        request, refine = self.request, self.settings.refine
        is_steered = request.pairs or request.examples or request.keyframes or refine != Settings().refine
        if take.file.samefile(self.file) and not is_steered:  # The rig's own clip is only finished.
            return take.clip, tuple
        keys = np.isin(np.arange(len(take.clip.seconds)), request.keyframes) if request.keyframes else None
        theirs, own = Figure.of(take.performer), Figure.of(self.character)
        bones = choose_pairs(theirs, own, pairs)
        result = carry(theirs, take.clip, own, bones, self.examples, refine.transfer, keys, refine.plant_feet)
        return result, partial(doubts, theirs, take.clip, own, result, bones) if keys is None else tuple

    def _notes(self, take: Take) -> list[str]:
        notes = [f"{take.file}: {line}" for line in take.performer.rig.notes]
        if take.performer.body.is_humanoid != self.character.body.is_humanoid:
            other = self.file if take.performer.body.is_humanoid else take.file
            notes.append(f"{other}: it is not taken for a humanoid; if it is one, see `rotorig roles`")
        return notes


@contextmanager
def _about(start: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{start}{error}") from error
