"""The ingest stage: a rig's file to its skeleton, skin, clips and body."""

from pathlib import Path

from ...formats.rigs import read_any_rig
from ...schemas.character import Character
from ...schemas.settings.ingest import IngestSettings
from .anatomy import analyse


def ingest(rig: Path, settings: IngestSettings) -> Character:
    return analyse(read_any_rig(rig, settings), settings)
