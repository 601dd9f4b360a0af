"""Every stage's function, artifact and version.

Raise a version whenever the stage would make something else of the same inputs and settings, or its artifact's fields
change: that is what retires the artifacts in users' workspaces.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stage:
    """Code is named by import path, so that a stage that is cached is never imported."""

    name: str
    version: int
    function: str
    """Within rotorig.stages."""
    makes: str
    """Within rotorig.schemas."""
    section: str | None = None
    """The part of the settings that the function takes as its last argument."""
    gpu: bool = False
    aside: bool = False
    """It starts on a second thread as soon as it can, and takes up what the other steps leave of the cores."""


_TABLE = (
    Stage("decode", 1, "decode:decode", "footage:Footage", "decode"),
    Stage("expect", 1, "segment:expect", "footage:Expected", "landmarks"),
    Stage("segment", 4, "segment:segment", "footage:Masks", "segment", gpu=True),
    Stage("masks", 2, "segment:masks_from_folder", "footage:Masks"),
    Stage("mend", 3, "segment:mended", "footage:Masks"),
    Stage("ingest", 3, "ingest:ingest", "character:Character", "ingest"),
    Stage("hints", 4, "hints:corrections", "hints:Corrections"),
    Stage("dab", 2, "correct:dab", "footage:Masks"),
    Stage("views", 3, "views:views", "views:Views", "views", gpu=True),
    Stage("camera", 2, "camera:camera", "camera:Camera", aside=True),
    Stage("landmarks", 3, "landmarks:landmarks", "landmarks:Landmarks", "landmarks"),
    Stage("points", 1, "landmarks.given:landmarks_from_file", "landmarks:Landmarks", "landmarks"),
    # A part of correspond's work, and not of its key: raise both versions together.
    Stage(
        "renders", 2, "correspond.appearance:describe_rig", "correspondence:Renders", "correspond", gpu=True, aside=True
    ),
    Stage("correspond", 3, "correspond:correspond", "correspondence:Correspondence", "correspond", gpu=True),
    Stage("fit", 7, "fit:fit", "fit:Fit", "fit", gpu=True),
    Stage("refine", 7, "refine:refine", "motion:Motion", "refine"),
    Stage("repose", 4, "correct:repose", "fit:Fit"),
    Stage("correct", 4, "correct:correct", "motion:Motion", "refine"),
    Stage("examples", 1, "retarget.stages:with_examples", "character:Character"),
    Stage("pairs", 2, "retarget.stages:pair_bones", "pairs:Pairing"),
    Stage("transfer", 4, "retarget.stages:transfer", "motion:Motion", "refine"),
    Stage("finish", 2, "finish:finish", "motion:Motion", "finish"),
    Stage("export", 5, "export:export", "motion:Export", "export"),
    Stage("convert", 2, "convert:convert", "file:File"),
)
STAGES = {stage.name: stage for stage in _TABLE}
