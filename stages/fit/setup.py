"""Everything about one film and one rig that stays fixed while they are searched."""

from itertools import pairwise

import numpy as np
from jaxtyping import Float

from ...schemas.camera import Camera
from ...schemas.character import Character
from ...schemas.correspondence import Correspondence
from ...schemas.footage import Footage, Masks
from ...schemas.frames import areas
from ...schemas.landmarks import Landmarks
from ...schemas.settings.fit import FitSettings
from ...schemas.views import Views
from .body.build import Build
from .body.markers import place_markers
from .body.model import SHOWN, as_model
from .body.person import make_human, person_prior
from .body.pose import LIFT, R_steady_world
from .body.prior import Prior, joint_ranges, make_prior
from .observations.colours import filmed_colours
from .observations.features import FeatureSource
from .observations.landmarks import SeenMarkers, discount_clothes, seen_markers
from .observations.occlusion import find_occlusion
from .observations.outlines import Shots, allow_behind, crop_lenses, trace, xy
from .observations.samples import give_patches, sample
from .travel import Travel, camera_steps


class Setup:
    def __init__(
        self,
        footage: Footage,
        masks: Masks,
        character: Character,
        camera: Camera,
        landmarks: Landmarks | None,
        found: Correspondence,
        views: Views | None,
        settings: FitSettings,
    ) -> None:
        self.body = character.body
        self.settings = settings.search
        self.seed = settings.seed
        self.seconds = footage.seconds
        self.camera = camera
        self.landmarks = landmarks
        self.views = views.views if views else ()
        ends = np.cumsum([len(self.seconds), *(len(view.frames) for view in self.views)])
        self.view_shots = [slice(first, last) for first, last in pairwise(ends)]
        """Each other view's, among all shots."""
        self.examples = [character.poses(clip).rotvecs for clip in character.rig.clips]
        self.is_person = bool(landmarks and landmarks.lead_the_fit_of(self.body))
        self.markers = place_markers(self.body, landmarks.names if landmarks else ())
        self.model, self.layout = as_model(self.body, settings.search.points, self.markers)
        self.build = Build(self.body, self.model, settings.fit_lengths, settings.fit_offsets)
        if self.is_person:
            make_human(self.build, self.body, self.markers, self.layout.markers, settings.search.build)
        self.seen_markers = self.markers_in(0, camera.focal, camera.centre)
        self.unit = float(self.model.spacing * np.sqrt(SHOWN * self.model.surface_count))
        """The root of the subject's usual area, in body sizes."""

        traced = trace(masks.subject)
        if landmarks and self.is_person:
            discount_clothes(traced, landmarks)
        self.occlusion = find_occlusion(footage, masks.subject, traced.crops, found.subject, camera, self.is_person)
        allow_behind(traced, self.occlusion.hidden)
        area = areas(masks.subject)
        self.crops = traced.crops
        self.samples = sample(traced, found)
        self.centres = np.array([places["area"] @ xy(places) for places in self.samples.places])
        """Of the subject, in the crops."""
        self.present = np.asarray(found.subject.valid.any(1))
        self.colours = filmed_colours(footage.frames, masks.subject, self.crops)
        self.features = FeatureSource(found, self.body, self.model.surface_count, self.crops)
        give_patches(traced.pieces, self.samples)
        self.features.discount_foreign_parts(traced.pieces)
        self.key_frames = found.appearance.frames
        """Those that have features."""
        self.shots = Shots(
            at=np.arange(len(area)).reshape(-1, 1),
            lenses=crop_lenses(self.crops, camera.focal, camera.centre, traced.unit),
            T_view_camera=np.tile(np.eye(3, 4), (len(area), 1, 1)),
            outside=traced.outside,
            pieces=traced.pieces,
            R_camera_steady=np.ascontiguousarray(camera.R_camera_steady),
            distance=float(camera.focal * self.unit / np.sqrt(np.median(area[area > 0]))),
        )

    def markers_in(self, view: int, focal: float, centre: Float[np.ndarray, "xy"]) -> SeenMarkers | None:
        if not self.landmarks or view >= len(self.landmarks.views):
            return None
        return seen_markers(self.landmarks, self.landmarks.views[view], self.markers, focal, centre)

    def prior(self, supple: bool = False) -> Prior:
        if self.is_person:
            return person_prior(self.body)
        return make_prior(self.body, joint_ranges(self.body, supple), self.examples, self.settings.examples)

    def T_camera_world(self, poses: Float[np.ndarray, "frame dof"]) -> Float[np.ndarray, "frame 4 4"]:
        steady = self.camera.R_camera_steady
        T = np.tile(np.eye(4), (len(poses), 1, 1))
        T[:, :3, :3] = steady @ R_steady_world(poses)
        T[:, :3, 3] = steady[..., 2] * self.shots.distance - T[:, :3, 1] * poses[:, [LIFT]]
        return T

    def travel(self, poses: Float[np.ndarray, "frame dof"]) -> Travel:
        steps, _ = camera_steps(np.linalg.inv(self.T_camera_world(poses)), poses[:, :3], self.camera)
        return Travel(poses, steps, self.seconds)
