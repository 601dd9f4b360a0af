"""Cameras and renderers."""
