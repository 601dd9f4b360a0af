"""The correspond stage: which part of the rig each part of the subject is, and where it goes next."""

from ...schemas.character import Character
from ...schemas.correspondence import Appearance, Correspondence, Renders
from ...schemas.footage import Footage, Masks
from ...schemas.landmarks import Landmarks
from ...schemas.settings.correspond import CorrespondSettings
from .flow import subject_tracks
from .matches import match


def correspond(
    footage: Footage,
    masks: Masks,
    character: Character,
    landmarks: Landmarks | None,
    settings: CorrespondSettings,
    *,
    renders: Renders | None = None,
) -> Correspondence:
    """A person's landmarks say more than features could, so only the flow is found then.

    Without `renders`, it makes them itself.
    """
    # First, as the camera is being found beside it. Torch's threads would all wait for the one that shares its core.
    tracks = subject_tracks(footage, masks, settings.flow_side)
    if landmarks and landmarks.lead_the_fit_of(character.body):
        appearance = Appearance.blank(len(character.body.surface.points))
    else:
        from .appearance import describe, describe_rig  # late, as torch takes seconds to load

        appearance = describe(footage, masks, renders or describe_rig(character, settings), settings)
    return Correspondence(appearance, match(appearance, character.body.surface.points), tracks)
