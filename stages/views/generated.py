"""Shows a generator the subject at keyframes, and makes views of what it gives back."""

import numpy as np

from ...schemas.errors import InputError
from ...schemas.footage import Footage, Masks
from ...schemas.frames import Spool, areas
from ...schemas.progress import track
from ...schemas.settings.views import ViewsSettings
from ...schemas.views import View, Views
from ...splatting.crops import Crops, follow
from .backend import ViewModel
from .cutout import cut_out

FILL = 0.8
WHITE = (255, 255, 255)


def generated_views(footage: Footage, masks: Masks, model: ViewModel, settings: ViewsSettings) -> Views:
    """All keyframes are cut by one window, which glides with the subject and changes its size only slowly.

    A still window would leave a travelling subject tiny, and each frame's own box would make it pump with each stride.
    """
    frames = keyframes(footage.seconds, areas(masks.subject) > 0, settings.rate)
    if not len(frames):
        return Views((), ("no views were generated, as no frame shows the subject",))
    window = follow(masks.subject, model.side, 1 / FILL - 1)
    inputs = Spool.of(_on_white(footage.frames[f], masks.subject[f], window, f) for f in frames.tolist())
    spans = model.side / window.zoom[frames]
    pivots = window.corner[frames] + spans[:, None] / 2

    views, notes = [], []
    for azimuth in settings.azimuths:
        name = f"generated at {azimuth:g} degrees"
        kept, pictures, subject = _generate(model, inputs, azimuth, name, settings)
        if len(kept) < len(frames):
            notes.append(f"the view {name} shows no clear subject in {len(frames) - len(kept)} of {len(frames)} frames")
        if kept:
            camera = model.fov, pivots[kept], spans[kept]
            views.append(View(name, azimuth, settings.elevation, frames[kept], pictures, subject, *camera))
    return Views(tuple(views), tuple(notes))


def keyframes(seconds: np.ndarray, present: np.ndarray, rate: float) -> np.ndarray:
    """The first frame with the subject in each stretch of 1 / `rate` seconds."""
    frames = np.flatnonzero(present)
    # The millisecond allows for the rounding of a video's times.
    return frames[np.unique(np.floor((seconds[frames] + 1e-3) * rate), return_index=True)[1]]


def _generate(
    model: ViewModel, inputs: Spool, azimuth: float, name: str, settings: ViewsSettings
) -> tuple[list[int], Spool, Spool]:
    """Which keyframes came out with a subject, and their pictures and masks."""
    square, kept = (model.side, model.side), []
    pictures, subject = Spool(inputs.shape, np.uint8), Spool(inputs.shape[:3], bool)
    made = iter(model(inputs, azimuth, settings.elevation))
    for shot in track(range(len(inputs)), f"View {name}"):
        picture = np.asarray(next(made, None))
        if picture.dtype != np.uint8 or picture.shape not in ((*square, 3), (*square, 4)):
            raise InputError(
                f"views.backend: {settings.backend!r} must give an 8-bit RGB or RGBA picture of "
                f"{model.side} x {model.side} for each keyframe"
            )
        if (mask := cut_out(picture)).any():
            pictures[len(kept)], subject[len(kept)] = np.where(mask[..., None], picture[..., :3], 255), mask
            kept.append(shot)
    pictures.shape, subject.shape = (len(kept), *square, 3), (len(kept), *square)
    return kept, pictures, subject


def _on_white(picture: np.ndarray, mask: np.ndarray, window: Crops, frame: int) -> np.ndarray:
    """White past the footage's edge too, or a subject that touches it would be smeared."""
    return window.cut(frame, np.where(mask[..., None], picture, np.uint8(255)), WHITE)
