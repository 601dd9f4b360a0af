"""The stages as one graph of cached Prefect tasks. Importing this package does not import Prefect."""

from .animation import animate
from .results import Result, StageRun
from .retarget import Retargeted, retarget

__all__ = ["Result", "Retargeted", "StageRun", "animate", "retarget"]
