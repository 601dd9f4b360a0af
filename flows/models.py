"""Fetches the pretrained models ahead of the first run."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ..formats.pose_model import from_file, pose_model
from ..schemas.errors import InputError
from ..schemas.settings import Settings


def fetch_models(settings: Settings, blazepose: Path | None = None) -> Iterator[tuple[str, InputError | None]]:
    """Each model's name, and why it cannot be had. One that fails does not stop the rest."""
    fetchers: dict[str, Callable[[], object]] = {}
    if blazepose:
        fetchers["BlazePose"] = partial(from_file, blazepose)
    elif settings.landmarks.enabled:
        fetchers["BlazePose"] = partial(pose_model, settings.landmarks.model, patient=True)
    fetchers["SAM 2.1"] = partial(_load, "sam2_video", settings.segment.model, settings.segment.revision)
    fetchers["DINOv2"] = partial(_load, "dinov2", settings.correspond.model, settings.correspond.revision)
    for name, fetch in fetchers.items():
        try:
            fetch()
        except InputError as error:
            yield name, error
        else:
            yield name, None


def _load(kind: str, name: str, revision: str) -> None:
    from ..formats.models import load_model  # It imports torch.

    load_model(kind, name, revision)
