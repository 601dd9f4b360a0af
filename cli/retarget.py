"""rotorig retarget"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..flows import retarget as carry_over
from ..flows.outputs import check_targets
from .console import say, show_pairs
from .options import DEFAULTS, SEVERAL, SettingsOptions


def retarget(
    source: Path,
    target: Path,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    clip: str | None = None,
    examples: Annotated[tuple[Path, ...], SEVERAL] = (),
    pairs: Path | None = None,
    save_pairs: Path | None = None,
    keyframes: Annotated[tuple[int, ...], SEVERAL] = (),
    options: SettingsOptions = DEFAULTS,
) -> None:
    """Carry a clip from one skeleton to another.

    Parameters
    ----------
    source
        The motion, as .glb, .gltf or .bvh.
    target
        The character, in any of the same formats.
    output
        A .glb, which is the target with one more clip, or a .bvh.
    clip
        The source's clip, where it has several. The end of its name will do.
    examples
        Files with clips on the target's skeleton, to use in place of its own.
    pairs
        A JSON file of bone pairs. Without it they are found.
    save_pairs
        A .json to write the pairs to, for editing.
    keyframes
        The only frames of the source that count, from 0. The examples fill the gaps.
    """
    settings = options.load()
    check_targets([output, *filter(None, [save_pairs])], options.files())
    result = carry_over(source, target, output, clip, examples, pairs, save_pairs, keyframes, settings)
    show_pairs(result.pairs)
    say(f"pairs: {len(result.pairs)}, examples: {len(result.examples)}")
    for path in filter(None, (save_pairs, output)):
        say(f"wrote {path}")
