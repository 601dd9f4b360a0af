"""Settings of the fit stage."""

from typing import Literal

from pydantic import ConfigDict, Field

from .retired import former_keys
from .section import Section


class SearchSettings(Section):
    model_config = ConfigDict(json_schema_extra=former_keys("fit.search"))

    enabled: bool = True
    """Without it the descent starts from the neutral pose, seen as in the most alike render."""
    fov: float | None = Field(default=None, ge=2, le=120)
    """The lens, in degrees across the picture's shorter side, in place of a guess. A panning camera corrects it."""
    points: int = Field(default=1400, ge=200)
    """How many of the surface's points the search uses."""
    cameras: int = Field(default=4, ge=1, le=24)
    """First guesses of the camera that are tried."""
    rounds: int = Field(default=4, ge=1, le=50)
    """Of sweeping and refitting, at most. A poor fit that stays put gets twice as many, and a person a quarter."""
    sweeps: bool = True
    """Whether each pair of limbs is swept through time for which is which."""
    crossings: bool = True
    """Whether the body is then refitted to both answers where limbs may have crossed, or be flipped in depth."""
    supple_rounds: int = Field(default=2, ge=0, le=50)
    """Last rounds, in which the trunk is swept with the arms, and both may go further."""
    restarts: int = Field(default=6, ge=0, le=200)
    """Random poses that a sweep tries in each frame."""
    tolerance: float = Field(default=0.025, gt=0)
    """The outline error, as a share of the root of the subject's area, beyond which its pull weakens."""
    outline: float = Field(default=5, ge=0)
    """The weight of covering the mask's outline."""
    outside: float = Field(default=15, ge=0)
    """The weight of staying inside the mask."""
    views: float = Field(default=1, ge=0)
    """The weight of both in another view that agrees fully with the video."""
    agreement: float = Field(default=0.12, ge=-1, le=1)
    """A view is left out unless its outline changes over time at least this much as the video leads one to expect."""
    strangeness: float = Field(default=0.3, ge=0)
    """How little a limb gains by covering something that looks like the trunk, or a shin by what no shin looks like."""
    matches: float = Field(default=55, ge=0)
    """The weight of the 2D-3D matches."""
    landmarks: float = Field(default=1, ge=0)
    """The weight of joints lying on their landmarks."""
    directions: float = Field(default=0.35, ge=0)
    """The weight of limbs pointing as in the landmarks' 3D guess."""
    contact: float = Field(default=2, ge=0)
    """The weight of a foot or a hand whose landmark holds still holding still itself."""
    features: float = Field(default=60, ge=0)
    """The weight of image features being like those of the point in front."""
    colours: float = Field(default=150, ge=0)
    """The weight of each point of the skin keeping one colour through the clip."""
    flow: float = Field(default=40, ge=0)
    """The weight of visible points following the optical flow."""
    posture: float = Field(default=0.35, gt=0)
    """The weight of joints bending as such joints do."""
    upright: float = Field(default=0.7, ge=0)
    """The weight of a body that may take any posture being upright."""
    examples: float = Field(default=0.7, ge=0, lt=1)
    """The share that the rig's own clips have in that."""
    limits: float = Field(default=10, ge=0)
    """The weight of knees and elbows not bending backwards."""
    reach: float = Field(default=3, ge=0)
    """The weight of a humanoid's raised hand not being behind its shoulder."""
    smoothness: float = Field(default=0.4, gt=0)
    """The weight of velocity and acceleration."""
    floor: float = Field(default=0.5, ge=0)
    """The weight of feet being on the floor and not under it."""
    gravity: float = Field(default=30, ge=0)
    """The weight of a body that lies or sits resting on the floor with all that is near it."""
    collision: float = Field(default=8, ge=0)
    """The weight of limbs staying out of the trunk and each other."""
    course: float = Field(default=4, ge=0)
    """The weight of a travelling body pointing the way it goes."""
    gait: float = Field(default=6000, ge=0)
    """The weight of neither leg of a pair staying ahead over a stride."""
    balance: float = Field(default=3, ge=0)
    """The weight of a person who stands being over the feet."""
    build: float = Field(default=0.1, gt=0)
    """The weight of the subject being built as the rig is."""
    horizon: float = Field(default=1, gt=0)
    """The weight of the camera being tilted as the background suggests."""
    facing: float = Field(default=2, ge=0)
    """The weight of the subject facing the camera."""


class LossWeights(Section):
    rgb: float = Field(default=1.0, ge=0)
    """Rendered against filmed colour, inside the mask."""
    mask: float = Field(default=1.0, ge=0)
    """Rendered alpha against the mask."""
    keypoints: float = Field(default=0.002, ge=0)
    """For each pixel between a patch and the point that it matched."""
    views: float = Field(default=0.25, ge=0)
    """Colour and mask in each other view."""
    smoothness: float = Field(default=0.01, ge=0)
    """Angular velocity and acceleration."""
    twist: float = Field(default=0.01, ge=0)
    """Turning a bone about itself."""
    rigidity: float = Field(default=200.0, ge=0)
    """Offsets that differ between neighbouring points."""
    anchor: float = Field(default=0.3, ge=0)
    """Leaving the pose that the search found."""


class FitSettings(Section):
    iterations: int = Field(default=0, ge=0, le=100_000)
    """Steps of the descent, which renders Gaussians and compares them with the footage."""
    batch: int = Field(default=8, ge=1, le=1024)
    """Frames rendered in each step."""
    resolution: int = Field(default=112, ge=32, le=1024)
    """The side of those renders, in pixels."""
    learning_rate: float = Field(default=5e-4, gt=0, le=1)
    fit_scale: bool = True
    """Whether the morphology may change the character's overall size."""
    fit_lengths: bool = True
    """Whether it may change the bones' lengths."""
    fit_offsets: bool = True
    """Whether it may move the skin about the bones."""
    renderer: Literal["auto", "gsplat", "splatter", "twin"] = "auto"
    """With "auto", gsplat where there is CUDA and our splatter elsewhere."""
    seed: int = Field(default=0, ge=0)
    weights: LossWeights = LossWeights()
    search: SearchSettings = SearchSettings()
