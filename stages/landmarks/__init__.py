"""The landmarks stage: named points on the subject, in each picture of each view."""

from ...formats.blazepose import BlazePose
from ...formats.pose_model import pose_model
from ...schemas.character import Character
from ...schemas.footage import Footage, Masks
from ...schemas.landmarks import PERSON, Landmarks
from ...schemas.settings.landmarks import LandmarksSettings
from ...schemas.views import Views
from .merging import merge
from .search import search
from .sides import with_steady_sides


def landmarks(
    footage: Footage, masks: Masks, character: Character, views: Views | None, settings: LandmarksSettings
) -> Landmarks:
    """A person's joints, where the rig is a humanoid and the subject is like a person."""
    if not character.body.is_humanoid:
        return Landmarks()
    detector = BlazePose(pose_model(settings.model))
    known = masks.person.by_frame() if masks.person else {}
    if not any(main := search(detector, footage.frames, masks.subject, known, settings)):
        return Landmarks(notes=("the subject does not look like a person, so it is fitted by its outline alone",))
    others = [search(detector, view.pictures, view.masks, {}, settings) for view in (views.views if views else ())]
    return Landmarks(PERSON, tuple(with_steady_sides(merge(tries)) for tries in (main, *others)))
