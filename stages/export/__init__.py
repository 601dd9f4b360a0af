"""The user's file with one more clip, and a video to judge it by."""

from .stage import export

__all__ = ["export"]
