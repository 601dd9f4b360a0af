"""Reads skinned glTF files, and adds clips to them without touching the rest."""

from .reader import parse_rig, read_glb, read_rig
from .writer import add_clip

__all__ = ["add_clip", "parse_rig", "read_glb", "read_rig"]
