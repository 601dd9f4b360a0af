import json
import os
import shutil
import time
from dataclasses import replace

import cv2
import numpy as np
import pytest

from rotorig.flows.table import STAGES
from rotorig.formats.rigs import read_any_rig
from rotorig.schemas.errors import InputError
from rotorig.schemas.progress import listener
from rotorig.storage import Workspace

LAST = {"refine", "finish", "export", "convert"}
LATE = {"camera", "landmarks", "correspond", "fit"} | LAST


def test_a_second_run_recomputes_nothing_wherever_the_inputs_lie(run, files, computed):
    first = run()
    assert computed(first) == {"decode", "ingest", "segment"} | LATE
    assert first.run.doubts == ("the subject is [bold]small",)
    assert "it is the <b>bright</b> one" in first.run.notes
    assert first.run.confidence == pytest.approx(24 * 24 / 1000, rel=0.05)
    assert [clip.name for clip in read_any_rig(first.output).clips] == ["rotorig"]
    assert sorted(path.name for path in first.output.parent.iterdir()) == ["a.glb", "a.preview.mp4"]
    assert Workspace(files.workspace).run("a") == first.run

    content = first.output.read_bytes()
    shutil.rmtree(files.output.parent)
    second = run(video=files.video.rename(files.video.with_name("moved.mp4")))
    assert computed(second) == set()
    assert (second.run.doubts, second.run.notes) == (first.run.doubts, first.run.notes)
    assert second.output.read_bytes() == content
    assert computed(run(video=files.video.with_name("moved.mp4"), output=files.output.with_suffix(".bvh"))) == {
        "convert"
    }


def test_a_change_recomputes_its_stage_and_those_after_it(run, files, computed, monkeypatch):
    run()
    assert computed(run({"segment.revision": "other"})) == {"segment"} | LATE
    monkeypatch.setitem(STAGES, "refine", replace(STAGES["refine"], version=999))
    assert computed(run()) == LAST


def test_an_input_edited_in_place_is_noticed_even_with_its_old_size_and_time(run, files, computed):
    run()
    before = (buffer := files.rig.with_suffix(".bin")).stat()
    files.model(size=2)
    os.utime(buffer, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert computed(run()) == {"ingest"} | LATE
    files.film(brightness=200)
    assert computed(run()) == {"decode", "segment"} | LATE


def test_masks_count_by_content_and_mended_ones_by_their_frame_too(run, files, computed, tmp_path):
    run(masks=files.masks)
    shutil.copy(files.masks / "0.png", files.masks / "1.png")
    assert computed(run(masks=files.masks)) == {"segment"} | LATE
    (mend := tmp_path / "mend").mkdir()
    shutil.copy(files.masks / "3.png", mend / "1.png")
    assert computed(run({"segment.revision": "other"}, masks=files.masks, mend=mend, until="mend")) == {"mend"}
    (mend / "1.png").rename(mend / "2.png")
    assert computed(run(masks=files.masks, mend=mend, until="mend")) == {"mend"}


def test_hints_do_not_refit_and_only_a_lock_refines_again(run, computed, tmp_path):
    run()
    (hints := tmp_path / "hints.toml").write_text('[[swap]]\n[[hold]]\nbone = "a"\n[[hold]]\nbone = "b"\n')
    assert computed(run(hints=hints)) == {"fit hints", "repose", "correct"} | LAST - {"refine"}
    hints.write_text('[[hold]]\nbone = "b"\n[[hold]]\nbone = "a"\n[[swap]]\n')
    assert computed(run(hints=hints)) == set()
    hints.write_text('[[swap]]\n[[lock]]\nbones = ["bone"]\n')
    assert computed(run(hints=hints)) == {"fit hints", "refine hints", "repose", "correct"} | LAST


def test_views_are_segmented_without_the_main_videos_point(run, files, toys, computed, tmp_path):
    files.film(side=30, path=tmp_path / "views" / "side.mp4")
    (index := tmp_path / "views" / "views.json").write_text(json.dumps([{"video": "side.mp4", "azimuth": 90}]))
    settings = {"segment.point": "20,20", "replace.views": toys["replace.fit"].replace(":fit", ":views")}
    notes = run(settings, views=index.parent, until="views").run.notes
    assert [note for note in notes if "(20.0, 20.0)" in note] == ["at (20.0, 20.0)"]
    assert "[90.0] from ['Footage', 'Masks']" in notes
    index.write_text(json.dumps([{"video": "side.mp4", "azimuth": 80}]))
    assert computed(run(settings, views=index.parent, until="views")) == {"views"}


def test_a_missing_diffusion_model_is_told_before_any_stage(run, files, tmp_path):
    (tmp_path / "weights").mkdir()
    with pytest.raises(InputError, match="weights"):
        run({"views.diffusion": True, "views.model": str(tmp_path / "weights")})
    assert not files.workspace.exists()


def test_deleted_and_damaged_artifacts_are_rebuilt(run, files, computed):
    first, workspace = run(), Workspace(files.workspace)
    written = first.output.read_bytes(), first.preview.read_bytes()
    shutil.rmtree(workspace.path(first.stages["decode"].key))
    for step, harm in (("export", lambda file: file.unlink()), ("fit", lambda file: file.write_bytes(b"\0" * 40))):
        harm(next(file for file in workspace.path(first.stages[step].key).glob("**/c/**/*") if file.is_file()))
    assert computed(run()) == {"decode", "fit", "export"}
    assert (first.output.read_bytes(), first.preview.read_bytes()) == written


def test_the_page_is_made_again_only_when_it_would_show_something_else(run, files, monkeypatch):
    made = []
    monkeypatch.setattr("rotorig.report.run_page", lambda workspace, run: made.append(run) or "<p>走る")
    page, wanted = run({"report.page": True}).page, {"report.page": True}
    assert page.name == "a.report.html"
    assert page.read_text("utf-8").startswith("<p>走る")
    run(wanted)
    assert len(made) == 1
    run({"refine.loop": True})
    run(wanted | {"refine.loop": True})
    assert [page.settings.get("finish.loop") for page in made] == [None, True]

    monkeypatch.setattr("rotorig.report.run_page", lambda workspace, run: 1 / 0)
    result = run(wanted)
    assert (result.output, result.page) == (files.output, None)
    assert "no page was written" in result.run.doubts[-1]
    assert not page.exists()


def test_prefect_sees_named_tasks_cache_hits_figures_and_the_preview(run):
    from prefect.client.orchestration import get_client
    from prefect.client.schemas.filters import FlowRunFilter

    run()
    result = run({"segment.revision": "other"}, name="{seen} in *the* UI")
    expected = {name: "Cached" if stage.cached else "Completed" for name, stage in result.stages.items()}
    ours = FlowRunFilter(name={"any_": [result.run.name]})
    with get_client(sync_client=True) as client:
        for _ in range(300):  # The server records tasks in batches.
            if (seen := {one.name: one.state_name for one in client.read_task_runs(flow_run_filter=ours)}) == expected:
                break
            time.sleep(0.1)
        artifacts = {artifact.key: artifact.data for artifact in client.read_artifacts(flow_run_filter=ours)}
    assert seen == expected
    assert {"figure": "confidence", "value": f"{result.run.confidence:.2f}"} in json.loads(artifacts["figures"])
    assert artifacts["preview"].startswith("data:image/jpeg;base64,/9j/")


def test_a_video_with_no_subject_is_named_before_the_slow_stages(run, files):
    files.film(brightness=0)
    with pytest.raises(InputError, match=r"video\.mp4: no subject"):
        run()
    failed = Workspace(files.workspace).run("a")
    assert ([stage.name for stage in failed.stages], failed.roles["footage"]) == (["decode", "ingest"], "decode")
    assert failed.error.endswith("no subject was found")
    assert not files.output.parent.exists()


def test_a_video_that_changes_while_it_is_read_is_not_kept(run, files):
    token = listener.set(lambda label, done, total: os.utime(files.video, (0, 0)))
    with pytest.raises(InputError, match="changed during the run"):
        run()
    listener.reset(token)
    assert Workspace(files.workspace).keys() == []


def test_bad_inputs_are_named_before_any_slow_stage_runs(run, files, tmp_path):
    (tmp_path / "text").write_text("not what it should be")
    (tmp_path / "empty").mkdir()
    roles = ("video", "rig", "masks", "mend", "views", "hints")
    cases = [(role, name) for role in roles for name in ("absent", "text", "empty")]
    for role, name in [*cases, ("workspace", "text"), ("output", "text/a.glb")]:
        with pytest.raises(InputError) as caught:
            run(**{role: tmp_path / name})
        assert str(caught.value).startswith(str(tmp_path / name))
        assert "\n" not in str(caught.value)
    assert not files.workspace.exists()

    document = json.loads(files.rig.read_text())
    del document["skins"], document["nodes"][0]["skin"]
    files.rig.write_text(json.dumps(document))
    with pytest.raises(InputError, match=r"rig\.gltf: "):
        run()
    assert [key.partition("-")[0] for key in Workspace(files.workspace).keys()] == ["decode"]  # noqa: SIM118
    assert not files.output.parent.exists()


def test_masks_depend_on_the_rig_only_by_whether_it_is_a_humanoid(run, files, toys, computed, tmp_path):
    (video := tmp_path / "on white").mkdir()
    for frame in range(3):
        cv2.imwrite(str(video / f"{frame}.png"), cv2.circle(np.full((64, 64, 3), 255, np.uint8), (30, 30), 12, 0, -1))
    real = {"replace.segment": None, "replace.landmarks": None}
    assert computed(run(real, video=video, until="segment")) == {"decode", "ingest", "expect", "segment"}
    another = real | {"replace.ingest": toys["replace.ingest"].replace(":ingest", ":humanoid")}
    assert computed(run(real | {"ingest.points": 999}, video=video, until="segment")) == {"ingest", "expect"}
    assert computed(run(another, video=video, until="segment")) == {"ingest", "expect", "segment"}
