"""Which stage takes what."""

from functools import partial
from pathlib import Path
from typing import Any

from ..formats.hints import read_hints
from ..formats.masks import list_masks, numbered_masks
from ..formats.pairs import read_pairs
from ..formats.points import point_files
from ..formats.rigs import rig_files
from ..formats.video import check_video, video_files
from ..formats.view_timing import view_trim
from ..formats.views import read_views, views_json
from ..schemas.errors import InputError
from ..schemas.hints import KINDS, ON_THE_POSE, Hints
from ..schemas.settings import Settings
from ..schemas.settings.decode import DecodeSettings
from ..schemas.settings.ingest import IngestSettings
from ..schemas.settings.section import Section
from .job import Job
from .replacements import Replacement
from .sources import Source, stamp_of
from .steps import Argument, Fact, Given, Made, Step
from .table import STAGES


class Graph:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.steps: list[Step] = []
        """In the order in which they run."""
        self.roles: dict[str, Made] = {}
        self.notes: list[str] = []

    def add(
        self,
        stage: str,
        *arguments: Argument,
        name: str = "",
        about: Path | None = None,
        own: Section | None = None,
        **details: Any,
    ) -> Made:
        """`own` stands in for the stage's section of the settings. `details` are further fields of the Step."""
        row, path = STAGES[stage], getattr(self.settings.replace, stage, None)
        section = own or (getattr(self.settings, row.section) if row.section else None)
        model = getattr(section, "model", None)
        stamp = (
            stamp_of(sorted(filter(Path.is_file, Path(model).rglob("*")))) if model and Path(model).is_dir() else None
        )
        replacement = path and Replacement.find(path)
        self.steps.append(Step(name or stage, row, arguments, section, about, replacement, stamp, **details))
        return Made(name or stage, row.makes)

    def decode(self, video: Path, settings: DecodeSettings, name: str = "") -> Made:
        # A replacement may know formats that we do not.
        check = None if self.settings.replace.decode else partial(check_video, settings=settings)
        return self.add("decode", Source("video", video, video_files, check), name=name, about=video, own=settings)

    def ingest(self, rig: Path, settings: IngestSettings, name: str = "") -> Made:
        return self.add("ingest", _rig("rig", rig, settings), name=name, about=rig, own=settings)

    def convert(self, character: Made, rig: Path, output: Path, *exports: Made) -> Made:
        ending = Given("format", output.suffix.lower(), output.suffix.lower().encode())
        return self.add("convert", character.part("rig"), ending, *exports, about=rig)


def animation_graph(job: Job, hints: Hints | None = None) -> Graph:
    """With `via`, that rig is fitted by the very steps of a run on it alone, so the two runs share their artifacts.

    `hints` stand in for those of the job's file.
    """
    graph, video, ingest = Graph(job.settings), job.video, job.settings.ingest
    # The quick steps that can refuse an input come before the slow ones.
    footage = graph.decode(video, job.settings.decode)
    character = graph.ingest(job.via, ingest.of_source()) if job.via else graph.ingest(job.rig, ingest)
    own = graph.ingest(job.rig, ingest, "target") if job.via else character
    examples = [_rig(f"example {number}", path, IngestSettings()) for number, path in enumerate(job.examples, 1)]
    taught = graph.add("examples", own, *examples) if examples else own
    pairs = [Source("pairs", job.pairs, check=read_pairs)] if job.pairs else []
    pairing = graph.add("pairs", character, own, *pairs) if job.via else None
    hints = hints or (read_hints(job.hints) if job.hints else Hints())
    # Refine is given only the kind that it follows, so that no other hint makes it run again.
    told, locks = (
        part and graph.add("hints", footage, character, _given(part), name=name, about=job.hints)
        for name, part in (("fit hints", hints.only(*KINDS)), ("refine hints", hints.only("lock")))
    )
    subject = _subject(graph, job, footage, character)
    if dabs := hints.only("mask"):
        subject = graph.add("dab", footage, subject, _given(dabs), about=job.hints)
    views = _views(graph, job, footage, subject)
    points = _landmarks(graph, job, footage, subject, character, views)
    rendered = {} if job.settings.replace.correspond else {"renders": _renders(graph, job, character, points)}
    fov = job.settings.fit.search.fov
    camera = graph.add("camera", footage, subject, points, Given("lens", fov, repr(fov).encode()), about=video)
    matches = graph.add("correspond", footage, subject, character, points, about=video, shortcuts=rendered)
    fit = graph.add("fit", footage, subject, character, camera, points, matches, views, about=video)
    refine = job.settings.refine
    if job.examples and not job.via and refine.use_examples is None:
        refine = refine.model_copy(update={"use_examples": True})
    motion = graph.add("refine", character if job.via else taught, fit, locks, own=refine)
    if hints.only(*ON_THE_POSE):
        reposed = graph.add("repose", character, fit, told)
        fit, motion = reposed, graph.add("correct", character, fit, reposed, motion, told)
    if pairing:
        motion = graph.add("transfer", character, motion, taught, pairing)
    first_frame, finishing = footage.part("first_frame"), job.settings.finishing()
    motion = graph.add("finish", own, motion, first_frame, about=video, own=finishing)
    export = graph.add("export", own, motion, footage, fit.part("overlay"), about=job.rig)
    file = graph.convert(own, job.rig, job.output, export)
    roles = {"footage": footage, "masks": subject, "character": character, "target": own, "views": views}
    roles |= {"correspondence": matches, "fit": fit, "motion": motion, "export": export, "file": file, "pairs": pairing}
    roles |= {"camera": camera, "landmarks": points, "hints": told}
    graph.roles = {role: made for role, made in roles.items() if made}
    return graph


def _subject(graph: Graph, job: Job, footage: Made, character: Made) -> Made:
    if job.masks:
        subject = graph.add("masks", footage, Source("masks", job.masks, _masks), name="segment", about=job.masks)
    else:
        replaced = job.settings.replace.segment or job.settings.replace.landmarks
        uses_blazepose = job.settings.landmarks.enabled and not (job.landmarks or replaced)
        expected = {"expected": graph.add("expect", character)} if uses_blazepose else {}
        subject = graph.add("segment", footage, about=job.video, by_content=expected)
    if job.mend:
        mends = Source("mended masks", job.mend, _masks, numbered_masks, by_name=True)
        subject = graph.add("mend", footage, subject, mends, about=job.mend)
    return subject


def _views(graph: Graph, job: Job, footage: Made, subject: Made) -> Made | None:
    settings, entries, filmed = job.settings, [], []
    # The point and the box are pixels of the main video.
    unprompted = type(settings.segment)(**settings.segment.model_dump(exclude={"point", "box", "frame"}))
    for number, entry in enumerate(read_views(job.views) if job.views else (), 1):
        if not (trim := view_trim(entry, job.video, settings.decode)):
            graph.notes.append(f"{entry.video} does not show the part that is used, and is left out")
            continue
        frames = graph.decode(entry.video, trim, f"view {number} decode")
        filmed += [
            frames,
            graph.add("segment", frames, name=f"view {number} segment", about=entry.video, own=unprompted),
        ]
        entries.append(entry)
    if not (entries or settings.views.diffusion or settings.replace.views):
        return None
    return graph.add("views", footage, subject, Given("views", tuple(entries), views_json(entries)), *filmed)


def _landmarks(
    graph: Graph, job: Job, footage: Made, subject: Made, character: Made, views: Made | None
) -> Made | None:
    if job.landmarks:
        own = Source("landmarks", job.landmarks, point_files, by_name=job.landmarks.is_dir())
        return graph.add("points", footage, subject, character, own, name="landmarks", about=job.landmarks)
    if job.settings.landmarks.enabled:
        return graph.add("landmarks", footage, subject, character, views, about=job.video)
    return None


def _renders(graph: Graph, job: Job, character: Made, points: Made | None) -> Made:
    """Without the settings that concern only the video. A fit that a person's landmarks lead has no use for them."""
    settings = job.settings.correspond
    own = type(settings)(**settings.model_dump(exclude={"rate", "flow_side"}))
    led = (Fact(character.part("body"), "is_humanoid"), Fact(points, "lead")) if points else ()
    return graph.add("renders", character, about=job.via or job.rig, own=own, unless=led)


def _rig(role: str, path: Path, settings: IngestSettings) -> Source:
    return Source(role, path, partial(rig_files, settings=settings))


def _given(hints: Hints) -> Given:
    return Given("hints", hints, hints.model_dump_json().encode())


def _masks(folder: Path) -> list[Path]:
    if not (pictures := list_masks(folder)):
        raise InputError(f"{folder}: the folder holds no pictures to use as masks")
    return pictures
