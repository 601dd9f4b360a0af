"""The interface through which a generator of views plugs in."""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import Protocol, runtime_checkable

import numpy as np

from ...schemas.errors import InputError
from ...schemas.frames import Frames
from ...schemas.settings.views import ViewsSettings


@runtime_checkable
class ViewModel(Protocol):
    """Made from the ViewsSettings. That must be quick, and raise InputError if the model cannot be had."""

    side: int
    """The size in pixels of the square pictures that it takes and gives."""
    fov: float
    """Their field of view in degrees."""

    def __call__(self, keyframes: Frames, azimuth: float, elevation: float) -> Iterable[np.ndarray]:
        """Each keyframe, a subject on white, from the moved camera: 8-bit RGB on a plain ground, or RGBA."""
        ...


def require_model(settings: ViewsSettings) -> ViewModel | None:
    """None unless diffusion is asked for."""
    if not settings.diffusion:
        return None
    try:
        backend = resolve_name(settings.backend)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"views.backend: cannot import {settings.backend!r} ({error})") from error
    try:
        model = backend(settings)
    except TypeError as error:
        raise InputError(f"views.backend: {settings.backend!r} cannot be made from the settings ({error})") from error
    if not isinstance(model, ViewModel):
        raise InputError(f"views.backend: a {settings.backend!r} must have `side` and `fov`, and be callable")
    return model
