"""From a video and a rig to an animated character."""

from collections.abc import Sequence
from pathlib import Path

from ..schemas.errors import InputError
from ..schemas.settings import Settings
from .graph import animation_steps
from .outputs import check_folder, check_output, preview_path, write_files
from .results import Result
from .server import prefect_server
from .sources import example_source, masks_source, pairs_source, require_present, rig_source, video_source

DEFAULT_WORKSPACE = Path(".rotorig")


def animate(
    video: Path | str,
    rig: Path | str,
    output: Path | str,
    masks: Path | str | None = None,
    workspace: Path | str | None = None,
    settings: Settings | None = None,
    examples: Sequence[Path | str] = (),
    via: Path | str | None = None,
    pairs: Path | str | None = None,
) -> Result:
    """Writes `rig` with the motion of `video` as one more clip to `output` (.glb), and a preview video beside it.

    An `output` that ends in .bvh gets the clip alone. `examples` stand in for the rig's own clips. With `via`, that
    rig is fitted and its motion carried over to `rig`, by the bone pairs in the file `pairs` or by automatic ones.

    Stages whose artifacts are in `workspace` do not run again. Raises InputError for a file that cannot be used.
    """
    video, rig, output = Path(video), Path(rig), Path(output)
    masks, via, pairs = (None if path is None else Path(path) for path in (masks, via, pairs))
    example_files, as_bvh = [Path(path) for path in examples], output.suffix.lower() == ".bvh"
    if pairs and not via:
        raise InputError(f"{pairs}: pairs join two skeletons, so they need --via")
    workspace, settings = Path(workspace or DEFAULT_WORKSPACE), settings or Settings()
    inputs = [path for path in (video, rig, masks, via, pairs, *example_files) if path is not None]
    for path in inputs:
        require_present(path)
    check_output(output, inputs)
    check_folder(workspace, workspace)

    with prefect_server() as connect:
        # All this, up to `connect`, takes place while the server starts.
        steps = animation_steps(
            video_source(video, settings.decode),
            rig_source(rig),
            masks and masks_source(masks),
            [example_source(path, number) for number, path in enumerate(example_files, 1)],
            via and rig_source(via),
            pairs and pairs_source(pairs),
            as_bvh,
        )
        from ..schemas.file import File
        from ..schemas.motion import Export, Motion
        from ..schemas.pairs import Pairing
        from ..storage import Workspace
        from .tasks import run_steps

        with connect():
            runs = run_steps(steps, workspace, settings)

        store = Workspace(workspace)
        export = store.read(runs["export"].key, Export)
        preview = preview_path(output) if export.preview_mp4.size else None
        content = store.read(runs["bvh"].key, File).content if as_bvh else export.glb
        write_files(({preview: export.preview_mp4.tobytes()} if preview else {}) | {output: content.tobytes()})
        chosen = store.read(runs["pairs"].key, Pairing).pairs if via else ()
        return Result(output, preview, store.read(runs["refine"].key, Motion).doubts, runs, chosen)
