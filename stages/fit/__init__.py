"""The fit stage: the camera, the subject's build and its motion."""

from dataclasses import replace

import numpy as np

from ...schemas.character import Character
from ...schemas.correspondence import Correspondence
from ...schemas.fit import Fit, Morphology
from ...schemas.footage import Footage, Masks
from ...schemas.frames import areas
from ...schemas.hints import Corrections
from ...schemas.settings.fit import FitSettings, LossWeights
from ...schemas.views import Views
from .absence import bridged, only, shown_frames
from .assessment import confidence, read_signs
from .doubts import doubts
from .kernels.data import HEADING
from .overlay import overlay
from .search.moves import swapped
from .search.plan import best_attempt
from .search.setup import Attempt, Setup
from .search.starts import nearest_render
from .travel import on_the_floor
from .views.cameras import Panel, Witness
from .views.outcome import Angle, angles, depth_seen, fitted_view, ignored
from .views.plan import register, search_views


def fit(
    footage: Footage,
    masks: Masks,
    character: Character,
    correspondence: Correspondence,
    views: Views | None,
    corrections: Corrections | None,
    settings: FitSettings,
) -> Fit:
    masks, correspondence = only(shown_frames(masks, footage.seconds), masks, correspondence)
    setup = Setup(footage, masks, character, correspondence, corrections, settings)
    attempt, others = with_views(setup, start(setup, settings), views, settings)
    if corrections and corrections.swapped.any():
        attempt = swapped(setup, attempt, corrections.swapped)
    return finish(footage, masks, correspondence, setup, attempt, others, settings)


def start(setup: Setup, settings: FitSettings) -> Attempt:
    if settings.search.enabled:
        return best_attempt(setup, settings.seed)
    return setup.attempt(nearest_render(setup.problem, setup.matcher))


def with_views(
    setup: Setup, attempt: Attempt, views: Views | None, settings: FitSettings
) -> tuple[Attempt, list[Angle]]:
    if not views or not views.views:
        return attempt, []
    panel = Panel(setup, [Witness.of(view, setup) for view in views.views])
    joint = search_views(panel, attempt, settings.seed) if settings.search.enabled else register(panel, attempt)
    return joint.attempt, angles(panel, joint)


def finish(
    footage: Footage,
    masks: Masks,
    found: Correspondence,
    setup: Setup,
    attempt: Attempt,
    others: list[Angle],
    settings: FitSettings,
) -> Fit:
    solution, losses = setup.solution(attempt), np.zeros((0, len(LossWeights.model_fields)), np.float32)
    if settings.iterations:
        from .descent import descend_from  # late, as the search needs no torch

        solution, losses = descend_from(solution, footage, masks, found, setup.lens.K, others, settings)
    # The descent's offsets close gaps that are the best sign of a wrong pose, so the search's own fit is judged.
    judged = attempt if settings.search.enabled else setup.updated(attempt, solution)
    signs = read_signs(setup.body, judged)
    trust = confidence(setup.body, judged, signs)
    fixed, travel_seen = on_the_floor(solution, attempt.poses[:, HEADING], setup.lens, found.background)
    shown, drawn = areas(masks.subject) > 0, overlay(solution, setup.lens.K)
    return Fit(
        footage.seconds,
        bridged(fixed.poses, footage.seconds, shown),
        travel_seen,
        Morphology(fixed.body.joints, fixed.body.surface.points),
        fixed.T_camera_world,
        setup.lens.K,
        replace(drawn, radii=drawn.radii * shown[:, None]),
        signs.seen,
        trust,
        doubts(masks.subject, signs.unexplained, trust) + ignored(others),
        tuple(LossWeights.model_fields),
        losses,
        tuple(fitted_view(angle, solution) for angle in others),
        depth_seen(others, len(footage.seconds)),
    )
