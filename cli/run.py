"""rotorig run"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..flows import animate
from ..flows.animation import DEFAULT_WORKSPACE
from ..flows.outputs import check_output
from ..schemas.errors import InputError
from .console import show_progress, show_result
from .options import DEFAULTS, SEVERAL, SettingsOptions


def run(
    video: Path,
    rig: Path,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    masks: Path | None = None,
    point: str | None = None,
    box: str | None = None,
    examples: Annotated[tuple[Path, ...], SEVERAL] = (),
    via: Path | None = None,
    pairs: Path | None = None,
    workspace: Path = DEFAULT_WORKSPACE,
    options: SettingsOptions = DEFAULTS,
) -> None:
    """Make a character perform the motion in a video.

    Parameters
    ----------
    video
        A video of one moving subject.
    rig
        A skinned character, as .glb or .gltf.
    output
        A .glb, which is the rig with one more clip, or a .bvh. A preview video goes beside it.
    masks
        A folder with a picture for each frame, non-zero on the subject. Without it the subject is found.
    point
        X,Y of a pixel on the subject in the first frame, from the top left.
    box
        X0,Y0,X1,Y1 of a box about the subject in the first frame.
    examples
        Files with clips on the rig's skeleton, to use in place of its own.
    via
        A rig that resembles the subject. It is fitted, and its motion is carried over to a character that does not.
    pairs
        A JSON file of bone pairs from the --via rig to the character. Without it they are found.
    workspace
        The folder that keeps each stage's result for later runs.
    """
    prompts = [f"segment.{name}={text}" for name, text in (("point", point), ("box", box)) if text is not None]
    if masks and prompts:
        raise InputError("--masks already says where the subject is; leave out --point and --box")
    settings = options.load(*prompts)
    check_output(output, options.files())
    with show_progress():
        result = animate(video, rig, output, masks, workspace, settings, examples, via, pairs)
    show_result(result)
