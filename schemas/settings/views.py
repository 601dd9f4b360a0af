"""Settings of the views stage."""

from typing import Annotated

from pydantic import Field

from .section import Section


class ViewsSettings(Section):
    diffusion: bool = False
    """Whether a diffusion model imagines the subject from other sides. The keys below matter only then."""
    azimuths: tuple[Annotated[float, Field(ge=-360, le=360)], ...] = Field(
        default=(60.0, 120.0, 180.0, 240.0), min_length=1, max_length=32
    )
    """One view is made for each: degrees from the main camera to its right."""
    elevation: float = Field(default=0.0, ge=-90, le=90)
    """Degrees by which those views are above the main camera."""
    rate: float = Field(default=6.0, gt=0, le=1000)
    """At most this many keyframes a second are made for each view."""
    steps: int = Field(default=30, ge=1, le=500)
    """Denoising steps."""
    guidance: float = Field(default=3.0, ge=1, le=30)
    """The scale of classifier-free guidance; 1 is none."""
    batch: int = Field(default=8, ge=1, le=256)
    """Keyframes made at once. It changes memory and speed, but not the pictures."""
    seed: int = Field(default=0, ge=0, lt=2**32)
    """Of the noise that all keyframes start from."""
    backend: str = "rotorig.stages.views.zero123:Zero123"
    """The class that makes the views, as module:name."""
    model: str = "ashawkey/zero123-xl-diffusers"
    """The weights: their name on the Hugging Face hub, or a folder."""
    revision: str = "10e9e8e75adaa3bf77f5ac9c381419016fed68c7"
    """The commit of `model` on the hub."""
