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
    makes: str
    section: str | None
    """The part of the settings that the function takes as its last argument."""


def _stage(name: str, version: int, makes: str) -> Stage:
    return Stage(name, version, f"rotorig.stages.{name}:{name}", f"rotorig.schemas.{makes}", section=name)


_TRANSFER = "rotorig.stages.refine.transfer.stages"
_TABLE = (
    _stage("decode", 1, "footage:Footage"),
    _stage("segment", 1, "footage:Masks"),
    Stage("masks", 1, "rotorig.stages.segment:masks_from_folder", "rotorig.schemas.footage:Masks", section=None),
    _stage("ingest", 1, "character:Character"),
    _stage("correspond", 1, "correspondence:Correspondence"),
    _stage("fit", 1, "fit:Fit"),
    _stage("refine", 1, "motion:Motion"),
    Stage("examples", 1, f"{_TRANSFER}:with_examples", "rotorig.schemas.character:Character", section=None),
    Stage("pairs", 1, f"{_TRANSFER}:pair_bones", "rotorig.schemas.pairs:Pairing", section=None),
    Stage("transfer", 1, f"{_TRANSFER}:transfer", "rotorig.schemas.motion:Motion", section="refine"),
    Stage("bvh", 1, "rotorig.stages.bvh:bvh", "rotorig.schemas.file:File", section=None),
    _stage("export", 1, "motion:Export"),
)
STAGES = {stage.name: stage for stage in _TABLE}
