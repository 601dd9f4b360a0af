import json
import os
import shutil
import time
from dataclasses import replace

import pytest

from rotorig.flows import animate
from rotorig.flows.table import STAGES
from rotorig.formats.gltf import read_rig
from rotorig.schemas.errors import InputError
from rotorig.schemas.progress import listener
from rotorig.schemas.settings import load_settings
from rotorig.storage import Workspace

pytestmark = pytest.mark.usefixtures("server", "toys")
LATE = {"correspond", "fit", "refine", "export"}


def run(files, *assignments, **changes):
    paths = {"video": files.video, "rig": files.rig, "output": files.output, "workspace": files.workspace}
    return animate(**paths | changes, settings=load_settings(assignments=assignments))


def computed(result):
    return {name for name, stage in result.stages.items() if not stage.cached}


def test_a_second_run_recomputes_nothing_wherever_the_inputs_lie(files, toys):
    first = run(files)
    assert computed(first) == {"decode", "ingest", "segment"} | LATE
    assert first.doubts == (toys.DOUBT,)
    assert first.glb.read_bytes() == read_rig(files.rig).glb.tobytes()
    assert sorted(path.name for path in first.glb.parent.iterdir()) == ["a.glb", "a.preview.mp4"]
    provenance = Workspace(files.workspace).provenance(first.stages["segment"].key)
    assert provenance.inputs == {"decode": first.stages["decode"].key}
    assert provenance.settings == load_settings().segment.model_dump(mode="json")
    assert provenance.seconds > 0

    shutil.rmtree(files.output.parent)
    second = run(files, video=files.video.rename(files.video.with_name("moved.mp4")))
    assert computed(second) == set()
    assert second.doubts == first.doubts
    assert second.glb.exists()


def test_a_change_recomputes_its_stage_and_those_after_it(files):
    run(files)
    assert computed(run(files, "segment.revision=other")) == {"segment"} | LATE
    STAGES["refine"] = replace(STAGES["refine"], version=999)
    assert computed(run(files)) == {"refine", "export"}
    files.model(size=2)
    assert computed(run(files)) == {"ingest"} | LATE
    files.film(brightness=200)
    assert computed(run(files)) == {"decode", "segment"} | LATE


def test_given_masks_count_by_content_and_not_by_the_segmenters_settings(files):
    run(files, masks=files.masks)
    assert computed(run(files, "segment.revision=other", masks=files.masks)) == set()
    shutil.copy(files.masks / "0.png", files.masks / "1.png")
    assert computed(run(files, masks=files.masks)) == {"segment"} | LATE


def test_deleted_and_damaged_artifacts_are_rebuilt(files):
    first, workspace = run(files), Workspace(files.workspace)
    preview = first.preview.read_bytes()
    shutil.rmtree(workspace.path(first.stages["decode"].key))
    shutil.rmtree(workspace.path(first.stages["export"].key) / "preview_mp4" / "c")
    assert computed(run(files)) == {"decode", "export"}
    assert first.preview.read_bytes() == preview


def test_prefect_sees_named_tasks_and_cache_hits(files):
    from prefect.client.orchestration import get_client
    from prefect.client.schemas.filters import FlowRunFilter
    from prefect.client.schemas.sorting import FlowRunSort

    run(files)
    result = run(files, "segment.revision=other")
    expected = {name: "Cached" if stage.cached else "Completed" for name, stage in result.stages.items()}
    with get_client(sync_client=True) as client:
        last = client.read_flow_runs(sort=FlowRunSort.START_TIME_DESC, limit=1)[0]
        for _ in range(300):  # The server records tasks in batches.
            tasks = client.read_task_runs(flow_run_filter=FlowRunFilter(id={"any_": [last.id]}))
            if (seen := {task.name: task.state_name for task in tasks}) == expected:
                break
            time.sleep(0.1)
    assert seen == expected


def test_a_video_with_no_subject_is_named_before_the_slow_stages(files):
    files.film(brightness=0)
    with pytest.raises(InputError, match=r"video\.mp4: no subject"):
        run(files)
    assert {path.name.split("-")[0] for path in files.workspace.glob("*/*.zarr")} == {"decode", "ingest"}
    assert not files.output.parent.exists()


def test_a_video_that_changes_while_it_is_read_is_not_kept(files):
    token = listener.set(lambda label, done, total: os.utime(files.video, (0, 0)))
    with pytest.raises(InputError, match="changed during the run"):
        run(files)
    listener.reset(token)
    assert not list(files.workspace.glob("*/*.zarr"))


def test_bad_inputs_are_named_before_any_stage_runs(files, tmp_path):
    (tmp_path / "text").write_text("not what it should be")
    (tmp_path / "empty").mkdir()
    document = json.loads(files.rig.read_text())
    del document["skins"], document["nodes"][0]["skin"]
    (tmp_path / "statue.gltf").write_text(json.dumps(document))
    cases = [(role, name) for role in ("video", "rig", "masks") for name in ("absent", "text", "empty")]
    for role, name in [*cases, ("rig", "statue.gltf"), ("workspace", "text"), ("output", "text/a.glb")]:
        with pytest.raises(InputError) as caught:
            run(files, **{role: tmp_path / name})
        assert str(caught.value).startswith(f"{tmp_path / name}: ")
        assert "\n" not in str(caught.value)
    assert not files.workspace.exists()
    assert not files.output.parent.exists()
