"""The fit stage: the camera, the subject's build and its motion."""

import numpy as np
import torch

from ...schemas.body import TRUNK
from ...schemas.character import Character
from ...schemas.correspondence import Correspondence
from ...schemas.fit import Fit, Morphology
from ...schemas.footage import Footage, Masks
from ...schemas.hints import Corrections
from ...schemas.motion import Overlay
from ...schemas.settings.fit import FitSettings, LossWeights
from ...schemas.views import Views
from .assessment import confidence, read_signs
from .descent.schedule import descend
from .descent.targets import filmed_colours, make_targets
from .doubts import doubts
from .kernels.data import HEADING
from .search.plan import search
from .search.setup import Attempt, Setup
from .search.starts import nearest_render
from .solution import Solution
from .steadying import Lens
from .travel import on_the_floor

TRUNK_COLOUR, LEFT_COLOUR, RIGHT_COLOUR = (0.9, 0.85, 0.6), (0.95, 0.3, 0.2), (0.2, 0.45, 0.95)


def fit(
    footage: Footage,
    masks: Masks,
    character: Character,
    correspondence: Correspondence,
    views: Views | None,
    corrections: Corrections | None,
    settings: FitSettings,
) -> Fit:
    return finish(footage, masks, correspondence, *start(footage, masks, character, correspondence, settings), settings)


def start(
    footage: Footage, masks: Masks, character: Character, found: Correspondence, settings: FitSettings
) -> tuple[Setup, Attempt]:
    setup = Setup(footage, masks, character, found, settings)
    if settings.search.enabled:
        return setup, search(setup, settings.seed)
    return setup, setup.attempt(nearest_render(setup.problem, setup.matcher))


def finish(
    footage: Footage, masks: Masks, found: Correspondence, setup: Setup, attempt: Attempt, settings: FitSettings
) -> Fit:
    solution, device = setup.solution(attempt), torch.device("cuda" if torch.cuda.is_available() else "cpu")
    colours = setup.body.surface.colours
    if settings.search.enabled:
        colours = filmed_colours(footage, masks, solution, setup.lens.K)
    targets = make_targets(footage, masks, found, setup.lens.K, settings.resolution, device)
    solution, losses = descend(solution, footage.seconds, colours, targets, settings)

    # The descent's offsets close gaps that are the best sign of a wrong pose, so the search's own fit is judged.
    judged = attempt if settings.search.enabled else setup.updated(attempt, solution)
    signs = read_signs(setup.body, judged)
    trust = confidence(setup.body, judged, signs)
    solution, travel_seen = on_the_floor(solution, attempt.poses[:, HEADING], setup.lens, found.background)
    return Fit(
        footage.seconds,
        solution.poses,
        travel_seen,
        Morphology(solution.body.joints, solution.body.surface.points),
        solution.T_camera_world,
        setup.lens.K,
        _overlay(solution, setup.lens),
        signs.seen,
        trust,
        doubts(masks.subject, signs.unexplained, trust),
        tuple(LossWeights.model_fields),
        losses,
    )


def _overlay(solution: Solution, lens: Lens) -> Overlay:
    body, (pixels, depths) = solution.body, solution.project(lens.K)
    side = np.where(body.tips[body.surface.bones[:, :1], 0] > 0, LEFT_COLOUR, RIGHT_COLOUR)
    colours = np.where(body.point_limb[:, None] == TRUNK, TRUNK_COLOUR, side)
    radii = 0.65 * body.surface.spacing * lens.focal / depths
    return Overlay(*(values.astype(np.float32) for values in (pixels, depths, radii, colours)))
