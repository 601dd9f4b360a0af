"""The fit stage: the subject's build and its motion."""

import numpy as np
from threadpoolctl import threadpool_limits

from ...schemas.camera import Camera
from ...schemas.character import Character
from ...schemas.correspondence import Correspondence
from ...schemas.fit import Fit, Morphology
from ...schemas.footage import Footage, Masks
from ...schemas.frames import areas
from ...schemas.landmarks import Landmarks
from ...schemas.settings.fit import FitSettings, LossWeights
from ...schemas.views import Views
from .absence import bridged, only, shown_frames
from .body.pose import HEADING
from .objective import term_costs
from .overlay import overlay
from .problem import Attempt
from .schedule import search
from .setup import Setup
from .terms import NAMES
from .travel import on_the_floor
from .verdict.confidence import confidence
from .verdict.doubts import doubts, weakest_stretch
from .verdict.signs import read_signs
from .views.outcome import depth_seen, fitted_view, ignored, placed_views


def fit(
    footage: Footage,
    masks: Masks,
    character: Character,
    camera: Camera,
    landmarks: Landmarks | None,
    correspondence: Correspondence,
    views: Views | None,
    settings: FitSettings,
) -> Fit:
    masks, correspondence = only(shown_frames(masks, footage.seconds), masks, correspondence)
    with threadpool_limits(1, "blas"):  # Its threads would spin on the cores that the search's own need.
        attempt = search(Setup(footage, masks, character, camera, landmarks, correspondence, views, settings))
    return finish(footage, masks, attempt, settings)


def finish(footage: Footage, masks: Masks, attempt: Attempt, settings: FitSettings) -> Fit:
    """The descent, and the verdict."""
    setup, side = attempt.problem.setup, attempt.problem.features.side
    K, others, solution = setup.camera.K, placed_views(attempt), attempt.solution()
    losses = np.zeros((0, len(LossWeights.model_fields)), np.float32)
    if settings.iterations:
        from .descent import descend_from  # late, as the search needs no torch

        solution, losses = descend_from(solution, footage, masks, setup.features.found, side, K, others, settings)
    # The descent's offsets close gaps that are the best sign of a wrong pose, so the search's own fit is judged.
    judged = attempt if settings.search.enabled else attempt.updated(solution)
    signs = read_signs(judged)
    trust = confidence(judged, signs)
    fixed, travel_seen = on_the_floor(solution, attempt.poses[:, HEADING], setup.camera)
    shown = areas(masks.subject) > 0
    drawn = overlay(solution, K)
    drawn.radii[~shown] = 0
    costs = term_costs(judged)
    weights = map(judged.problem.setting, NAMES)
    unweighted = {name: cost / w for name, cost, w in zip(NAMES, costs[shown].mean(0), weights, strict=True) if w}
    weakest = weakest_stretch(trust, setup.body.limb_names, footage.first_frame)
    warnings = doubts(masks.subject, signs, trust, unweighted, setup.is_person, weakest, footage.first_frame)
    return Fit(
        seconds=footage.seconds,
        poses=bridged(fixed.poses, footage.seconds, shown),
        travel_seen=travel_seen,
        morphology=Morphology(fixed.body.joints, fixed.body.surface.points),
        T_camera_world=fixed.T_camera_world,
        K=K,
        overlay=drawn,
        seen=signs.seen,
        confidence=trust,
        doubts=warnings + ignored(others),
        loss_names=tuple(LossWeights.model_fields),
        losses=losses,
        views=tuple(fitted_view(placed, solution) for placed in others),
        depth_seen=depth_seen(others, len(footage.seconds)),
        is_person=setup.is_person,
        on_feet=attempt.problem.prior.on_feet,
        match_side=side,
        term_names=NAMES,
        term_costs=costs.astype(np.float32),
    )
