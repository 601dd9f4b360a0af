"""Reads an OBJ mesh with the text rig that RigNet, MagicArticulate and Puppeteer write."""

from .reader import read_rignet

__all__ = ["read_rignet"]
