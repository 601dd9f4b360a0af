"""Artifacts on disk: each is a Zarr group, named by what went into it."""

from .artifact import DamagedArtifactError, Provenance, load, save
from .workspace import Workspace

__all__ = ["DamagedArtifactError", "Provenance", "Workspace", "load", "save"]
