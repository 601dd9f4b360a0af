"""rotorig demo"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..flows import animate
from ..flows.animation import DEFAULT_WORKSPACE
from ..flows.outputs import check_targets, writing
from .console import say, show_progress, show_result
from .options import DEFAULTS, SettingsOptions


def demo(
    *,
    output: Annotated[Path, Parameter(alias="-o")] = Path("rotorig-demo"),
    workspace: str = str(DEFAULT_WORKSPACE),
    options: SettingsOptions = DEFAULTS,
) -> None:
    """Make a small creature and a video of another, and animate the one from the other.

    Parameters
    ----------
    output
        The folder for the video, the rig and the result.
    workspace
        The folder that keeps each stage's result for later runs.
    """
    from ..flows.demo import make_demo

    settings, animated = options.load(), output / "animated.glb"
    check_targets([animated], options.files())
    with show_progress():
        with writing(output):
            output.mkdir(parents=True, exist_ok=True)
            video, rig = make_demo(output)
        say(f"made {video} and {rig}")
        result = animate(video, rig, animated, workspace=workspace, settings=settings)
    show_result(result)
