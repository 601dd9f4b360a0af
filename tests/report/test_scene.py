import base64
import json
import re
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rotorig.flows.demo import Build, creature_rig, walk
from rotorig.report import run_page, scene
from rotorig.report.film import MOST_OUTLINE_POINTS, crops, outline, spread
from rotorig.report.packing import packed
from rotorig.report.puppet import puppet
from rotorig.report.stretches import worst_stretches
from rotorig.schemas.settings.ingest import IngestSettings
from rotorig.stages.ingest.anatomy import analyse

from .built import artifacts, creature, record


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])["runs"][0]


def unpacked(array):
    return np.frombuffer(base64.b64decode(array["base64"]), array["typed"].removesuffix("Array").lower())


def test_a_long_video_is_thinned_unless_a_stretch_is_asked_for(workspace, monkeypatch):
    monkeypatch.setattr(scene, "MOST_FRAMES", 10)
    run = record(workspace, artifacts(61), "long")
    page = run_page(workspace, run)
    data = data_of(page)
    assert len(data["film"]["pictures"]) == len(data["matches"]["frames"]) == 10
    assert (data["frames"][0], data["frames"][-1]) == (100, 160) and "10 of 61 frames" in page
    assert len(unpacked(data["lanes"][0]["rows"][0])) == 61
    assert data_of(run_page(workspace, run, (155, 900)))["frames"] == list(range(155, 161))


@given(st.integers(0, 50), st.integers(1, 2000), st.integers(2, 300), st.integers(1, 40))
def test_shown_frames_are_few_and_even(start, count, most, every):
    frames = range(start, start + count)
    shown = spread(frames, most, np.arange(0, 3000, every))
    assert len(shown) <= most and set(shown.tolist()) <= set(frames)
    assert np.diff([start - 1, *shown, frames.stop]).max() <= 2 * count / (most - 1) + 1
    assert count > most or shown.tolist() == list(frames)


@given(st.lists(st.none() | st.tuples(st.integers(0, 500), st.integers(0, 500)), min_size=1, max_size=60))
def test_the_crop_always_holds_the_subject(corners):
    outlines = [[] if corner is None else [np.add(corner, [[0, 0], [30, 20]])] for corner in corners]
    for box, loops in zip(crops(outlines, 600, 600), outlines, strict=True):
        assert np.isfinite(box).all()
        assert all((loop >= box[:2] - 1e-6).all() and (loop <= box[2:] + 1e-6).all() for loop in loops)


def test_a_sure_run_names_its_least_sure_frame():
    body = creature().body
    confidence = np.full((9, len(body.limb_roots)), 0.9)
    confidence[4, body.limb[body.names.index("foot_front.R")]] = 0.7
    (only,) = worst_stretches(body, confidence, np.arange(20, 29))
    assert (only.frames, only.words, only.is_unsure) == (
        "frame 24",
        "the right front leg is least sure, at 0.70",
        False,
    )


def test_a_speckled_mask_has_a_short_outline():
    assert 0 < sum(map(len, outline(np.random.default_rng(0).random((300, 300)) > 0.5))) < 1.1 * MOST_OUTLINE_POINTS


def test_numbers_out_of_range_do_not_wrap_around():
    assert unpacked(packed([np.nan, -1e9, 1e9, 1.6], np.int16)).tolist() == [0, -32768, 32767, 2]


def test_the_viewer_gets_the_rigs_own_skinning():
    rig, clip = creature().rig, artifacts(4)["motion"].clip
    data = puppet(creature(), artifacts(4)["motion"], np.array([0, 3]))
    matrices = unpacked(data["matrices"]).reshape(2, -1, 3, 4)[1, unpacked(data["bindings"]).reshape(-1, 4)]
    weights, positions = unpacked(data["weights"]).reshape(-1, 4), unpacked(data["positions"]).reshape(-1, 3)
    drawn = np.einsum("vi,viab,vb->va", weights / weights.sum(1)[:, None], matrices, np.insert(positions, 3, 1, 1))
    true, rest = rig.skin.vertices(rig.skeleton.world(clip)[3]), rig.skin.vertices(rig.skeleton.world())
    assert_allclose(drawn - drawn[0], (true - true[0]) / np.ptp(rest, axis=0).max(), atol=2e-3)


def test_a_run_via_another_rig_fits_the_one_and_shows_the_other(workspace):
    parts, build = artifacts(), Build(detail=2)
    target = analyse(creature_rig(build), IngestSettings(points=200))
    target = replace(target, body=replace(target.body, names=tuple(name.upper() for name in target.body.names)))
    motion = replace(parts["motion"], clip=walk(build, 12, rate=25), limbs=target.body.limb_names)
    data = data_of(run_page(workspace, record(workspace, parts | {"target": target, "motion": motion}, "via")))
    assert data["boneNames"] == list(creature().body.with_tips().names)
    assert data["lanes"][0]["names"] == list(target.body.limb_names)
    assert len(unpacked(data["puppet"]["faces"])) == target.rig.light_skin.faces.size


def test_views_of_one_name_keep_their_own_fits(workspace):
    parts = artifacts(4)
    (view,), (fitted,) = parts["views"].views, parts["fit"].views
    parts["views"] = replace(parts["views"], views=(replace(view, name="left out"), view, view))
    parts["fit"] = replace(parts["fit"], views=(fitted, replace(fitted, azimuth=-90)))
    views = data_of(run_page(workspace, record(workspace, parts, "views")))["views"]
    assert [(view["azimuth"], "discs" in view["film"]) for view in views] == [(40, False), (43.2, True), (-90, True)]
