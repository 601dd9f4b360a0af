"""Artifacts in a folder or a bucket: each is a Zarr group, named by what went into it."""

from .artifact import load, save
from .header import ArrayInfo, DamagedArtifactError, Description, NewerFormatError, Provenance
from .workspace import Workspace

__all__ = [
    "ArrayInfo",
    "DamagedArtifactError",
    "Description",
    "NewerFormatError",
    "Provenance",
    "Workspace",
    "load",
    "save",
]
