"""A small creature, and a video of a differently built one, both made from nothing."""

from .build import ACTOR, CHARACTER, Build
from .creature import creature_glb, creature_rig
from .film import make_demo
from .gait import walk

__all__ = ["ACTOR", "CHARACTER", "Build", "creature_glb", "creature_rig", "make_demo", "walk"]
