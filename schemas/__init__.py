"""Artifacts and settings, as typed data."""
