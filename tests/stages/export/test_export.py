import io
from dataclasses import replace
from functools import cache

import av
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from rotorig.flows.demo import Build, creature_rig, walk
from rotorig.schemas.footage import Footage
from rotorig.schemas.frames import Spool
from rotorig.schemas.motion import Motion, Overlay
from rotorig.schemas.settings.export import ExportSettings
from rotorig.schemas.settings.ingest import IngestSettings
from rotorig.stages.export import export
from rotorig.stages.export.camera import Camera
from rotorig.stages.export.discs import draw_discs
from rotorig.stages.export.preview import preview_frames
from rotorig.stages.export.studio import Studio, follow
from rotorig.stages.ingest.anatomy import analyse

FROM_ITS_RIGHT = np.array([[0, 0, 1], [0, -1, 0], [1, 0, 0.0]])


@cache
def creature():
    return analyse(creature_rig(), IngestSettings(points=300))


def inputs(seconds):
    count = len(seconds)
    clip = replace(walk(Build(), count, rate=2), seconds=np.array(seconds))
    nothing = np.zeros((count, 0))
    motion = Motion(clip, np.tile(FROM_ITS_RIGHT, (count, 1, 1)), (), nothing > 0, nothing, ())
    footage = Footage(np.full((count, 101, 101, 3), 100, np.uint8), clip.seconds)
    overlay = Overlay(np.full((count, 1, 2), 25.0), np.ones((count, 1)), np.full((count, 1), 10.0), np.eye(3)[:1])
    return creature(), motion, footage, overlay


def test_the_clip_is_named_by_the_settings():
    result = export(*inputs([0, 0.04]), ExportSettings(clip_name="amble", preview=False))
    assert result.clip.name == "amble"
    assert result.preview_mp4.size == 0


@pytest.mark.parametrize("seconds", [[0.0], [0, 0.04, 0.2, 0.25]])
def test_the_preview_has_four_panels_at_the_true_times(seconds):
    with av.open(io.BytesIO(export(*inputs(seconds), ExportSettings()).preview_mp4.tobytes())) as container:
        assert container.streams.video[0].codec_context.name == "h264"
        frames = list(container.decode(video=0))
    assert_allclose([frame.time for frame in frames], seconds, atol=1e-4)
    for frame in frames:
        footage, fitted, character, aside = np.split(frame.to_ndarray(format="rgb24").astype(int), 4, axis=1)
        assert np.abs(footage[:, :-8] - 100).max() < 6
        red, green, _ = fitted[99, 99]
        assert red > 120 and 25 < green < 60 and np.abs(fitted[300, 300] - 100).max() < 6
        rows, columns = np.nonzero(character[..., 2] - character[..., 0] > 40)  # its blue coat
        assert columns.min() > 10 and columns.max() < 390 and np.ptp(columns) > 200
        assert columns[rows.argmin()] > 200  # its ears are to the right
        rows, columns = np.nonzero(aside[..., 2] - aside[..., 0] > 40)
        assert np.ptp(columns) < 0.8 * np.ptp(rows)  # from ahead it is narrow


def test_the_studio_shows_the_same_whichever_axis_is_up():
    character, motion, _, _ = inputs([0, 0.04])
    turn, T = Rotation.from_rotvec([np.pi / 2, 0, 0]), np.eye(4)
    T[:3, :3], top = turn.as_matrix(), character.rig.skeleton.parents < 0

    def laid_down(pose):
        translation, rotation = pose.translation.copy(), pose.rotation_xyzw.copy()
        translation[..., top, :] = translation[..., top, :] @ T[:3, :3].T
        rotation[..., top, :] = (turn * Rotation.from_quat(rotation[..., top, :])).as_quat()
        return replace(pose, translation=translation, rotation_xyzw=rotation)

    rig = replace(character.rig, skeleton=laid_down(character.rig.skeleton), up="z")
    other = replace(character, rig=rig, T_world_body=T @ character.T_world_body)
    turned = replace(motion, clip=laid_down(motion.clip), R_camera_world=motion.R_camera_world @ T[:3, :3].T)
    studios = Studio(character, motion, 96, 64), Studio(other, turned, 96, 64)
    upright, lying = (studio.picture(1, studio.vertices(1)).astype(int) for studio in studios)
    assert upright.std() > 10 and np.abs(upright - lying).mean() < 0.5


def test_the_preview_takes_one_frame_of_the_footage_at_a_time():
    character, motion, footage, overlay = inputs([0, 0.04, 0.08])
    taken = []

    class Watched(Spool):
        def __getitem__(self, frame):
            taken.append(frame)
            return super().__getitem__(frame)

    pictures = preview_frames(character, motion, replace(footage, frames=Watched.of(footage.frames)), overlay, 64)
    assert [list(taken) for _ in pictures] == [[0], [0, 1], [0, 1, 2]]


def test_near_discs_hide_far_ones_in_any_order():
    pixels, depths = np.array([[4, 4], [4, 4], [np.nan, 4]]), np.array([1.0, 2, 0.5])
    for order in ([0, 1, 2], [2, 1, 0]):
        picture = draw_discs(np.zeros((8, 8, 3), np.uint8), pixels[order], depths[order], np.ones(3), np.eye(3)[order])
        assert picture[4, 4, 0] > 100 and not picture[..., 1:].any()


def test_the_floor_is_where_the_camera_sees_it():
    camera = Camera(FROM_ITS_RIGHT, np.array([3.0, 2, 1]), 20, 8, 10)
    x, z, depth = camera.floor_points(floor=0.5, reach=100)
    seen = camera.from_world(np.array([[x[9, 1], 0.5, z[9, 1]]]))[0]
    assert_allclose(camera.K @ seen / depth[9, 1], [1.5, 9.5, 1], atol=1e-5)
    assert (depth[:5] == 100).all()


def test_the_camera_follows_travel_but_not_bounce():
    seconds = np.arange(49) / 24
    travel = np.outer(seconds, [0, 0, 3])
    assert_allclose(follow(travel + np.outer(np.sin(4 * np.pi * seconds), [0, 1, 0]), seconds), travel, atol=0.01)
