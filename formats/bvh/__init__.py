"""Reads BVH files as rigs with a skin of sticks, and writes any rig's clip as BVH."""

from .reader import read_bvh
from .writer import to_bvh

__all__ = ["read_bvh", "to_bvh"]
