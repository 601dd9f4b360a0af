"""One typed tree of settings, with a section for each stage."""

from .overrides import load_settings
from .tree import Settings

__all__ = ["Settings", "load_settings"]
