"""The correspond stage: which part of the rig each part of the subject is, and where it goes next."""

import numpy as np

from ...schemas.character import Character
from ...schemas.correspondence import Correspondence, Matches
from ...schemas.footage import Footage, Masks
from ...schemas.matching import best_matches, pooled_features
from ...schemas.settings.correspond import CorrespondSettings
from .appearance import describe
from .flow import background_tracks, subject_tracks


def correspond(footage: Footage, masks: Masks, character: Character, settings: CorrespondSettings) -> Correspondence:
    appearance = describe(footage, masks, character, settings)
    pooled = pooled_features(appearance)
    found = [best_matches(patches, pooled, character.body.surface.points) for patches in appearance.features]
    return Correspondence(
        appearance,
        Matches(*(np.array(column) for column in zip(*found, strict=True))),
        subject_tracks(footage, masks, settings.flow_side),
        background_tracks(footage, masks),
    )
