import json
import os
import shutil
from functools import partial

import pytest
from filelock import FileLock

from rotorig.cli.main import main
from rotorig.flows import batch, rerun
from rotorig.flows.batches import Batch
from rotorig.flows.batches.finding import batch_jobs, beside
from rotorig.formats.rigs import read_any_rig
from rotorig.schemas.errors import InputError
from rotorig.schemas.settings import Settings


@pytest.fixture
def videos(tmp_path):
    (tmp_path / "videos").mkdir()
    return tmp_path / "videos"


@pytest.fixture
def night(server, files, toys, videos, tmp_path):
    given = {"rigs": files.rig, "output": tmp_path / "out", "workspace": files.workspace}
    return partial(batch, videos, **given, settings=toys, settle=0)


def statuses(summary):
    return {entry.output: entry.status for entry in (*summary.videos, *summary.together)}


@pytest.mark.usefixtures("server")
def test_bad_videos_stop_nothing_and_each_input_is_worked_on_once(files, toys, videos, toy_log, tmp_path, capsys):
    odd = "<img src=x> [red]走る\udce9"
    files.film(path=videos / f"{odd}.mp4")
    files.film(brightness=0, path=videos / "dark.mp4")
    (videos / "broken.mov").write_text("no video")
    other = shutil.copy(files.rig, tmp_path / "other.gltf")
    other.write_text(other.read_text().replace('"bone"', '"Bein"'))
    settings, out = [f"{key}={value}" for key, value in toys.items()], tmp_path / "out"
    paths = map(str, [videos, files.rig, other, "-o", out, "--workspace", files.workspace])
    assert main(["batch", *paths, "--settle", "0", "--set", *settings]) == 3

    assert toy_log() == {
        "ingest here": 2,
        "segment here": 1 + 2,
        "fit here": 2,
        "refine here": 2,
    }  # The dark one fails.
    table = capsys.readouterr().out.splitlines()
    assert table[1].split()[:6] == ["<img", "src=x>", "[red]走る\\udce9.mp4", "done", "0.58", table[1].split()[5]]
    assert table[-2] == "2 done, 0 unchanged, 0 waiting, 4 failed"
    assert "Bein" in read_any_rig(out / "other" / f"{odd}.glb").skeleton.names
    summary = json.loads((out / "summary.json").read_bytes())
    assert summary["videos"][0]["output"] == f"rig/{odd}.glb"
    broken, dark = summary["videos"][2], summary["videos"][4]
    assert (broken["resume"], dark["resume"]) == (None, f"rotorig rerun dark --workspace={files.workspace}")
    assert dark["error"].endswith("dark.mp4: no subject was found")
    assert "<img src=x>" not in (out / "index.html").read_text("utf-8")


def test_the_next_batch_does_only_what_is_new_or_changed(night, files, videos, toy_log, toys, tmp_path):
    for name, side in (("kept", 20), ("edited", 22), ("lost", 24)):
        files.film(side=side, path=videos / f"{name}.mp4")
    night()
    before, _ = (edited := videos / "edited.mp4").stat(), toy_log()
    files.film(side=26, path=edited)
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    (tmp_path / "out" / "lost.glb").unlink()
    assert statuses(night()) == {"edited.glb": "done", "kept.glb": "unchanged", "lost.glb": "done"}
    assert toy_log()["fit here"] == 1

    shutil.rmtree(files.workspace)
    assert night().counts["unchanged"] == 3
    (videos / "kept.hints.toml").write_text("[[swap]]\n")
    assert statuses(night()) == {"edited.glb": "unchanged", "kept.glb": "done", "lost.glb": "unchanged"}
    (videos / "edited.mp4").unlink()
    (videos / "lost.mp4").unlink()
    assert statuses(night(settings=toys | {"refine.loop": True})) == {"kept.glb": "done"}


def test_a_video_that_is_being_copied_waits_for_the_next_batch(night, files, videos, monkeypatch):
    whole = files.video.read_bytes()
    (copy := videos / "walk.mp4").write_bytes(whole[:100])
    with monkeypatch.context() as patch:
        patch.setattr("rotorig.flows.batches.running.sleep", lambda seconds: copy.write_bytes(whole[:200]))
        summary = night()
    assert (statuses(summary), summary.failed) == ({"walk.glb": "waiting"}, [])
    assert not list(files.workspace.glob("**/*.zarr"))
    copy.write_bytes(whole)
    assert statuses(night()) == {"walk.glb": "done"}


def test_all_clips_land_in_one_file_with_their_later_corrections(night, files, videos, tmp_path):
    def clips():
        return {clip.name: len(clip.seconds) for clip in read_any_rig(tmp_path / "out" / "rig.all.glb").clips}

    files.film(side=20, path=videos / "walk.mp4")
    shutil.copytree(files.masks, videos / "takes" / "run")
    assert statuses(night(together=True))["rig.all.glb"] == "done"
    assert clips() == {"takes/run": 4, "walk": 4}
    assert set(statuses(night(together=True)).values()) == {"unchanged"}
    rerun("walk", workspace=files.workspace, settings={"decode.start": 0.01})
    assert statuses(night(together=True)) == {
        "takes/run.glb": "unchanged",
        "walk.glb": "unchanged",
        "rig.all.glb": "done",
    }
    assert clips() == {"takes/run": 4, "walk": 3}


def test_a_folder_that_is_in_use_or_holds_other_files_of_our_names_is_left_alone(night, tmp_path):
    (out := tmp_path / "out").mkdir()
    with FileLock(out / ".rotorig.lock"), pytest.raises(InputError, match="another batch"):
        night()
    for name in ("index.html", "summary.json"):
        (out / name).write_text('{"mine": 1}')
        with pytest.raises(InputError, match=name):
            night()
        assert (out / name).read_text() == '{"mine": 1}'


def test_two_videos_never_share_an_output_now_or_later(videos, tmp_path):
    def outputs(*names):
        for name in names:
            (videos / name).parent.mkdir(parents=True, exist_ok=True)
            (videos / name).touch()
        jobs = batch_jobs(Batch(videos, (out / "horse.glb",), out, Settings()), known)
        return {str(job.video.relative_to(videos)): str(job.output.relative_to(out)) for job in jobs}

    known, out = {}, videos / "out"
    ignored = (".hidden.mp4", "notes.txt", "walk.mp4.part", "out/walk.preview.mp4", "walk.views/side.mp4")
    assert outputs("walk.mp4", *ignored) == {"walk.mp4": "walk.glb"}
    (videos / "walk.mp4").unlink()
    assert outputs("Walk.MOV", "walk.mov", "a/walk.mp4", "horse.mp4", "horse.all.mp4") == {
        "Walk.MOV": "Walk-mov.glb",
        "a/walk.mp4": "a/walk.glb",
        "horse.all.mp4": "horse.all-mp4.glb",
        "horse.mp4": "horse-mp4.glb",
        "walk.mov": "walk-2.glb",
    }
    assert beside(videos / "walk.mov") == {"views": videos / "walk.views"}
    assert outputs("walk.mp4")["walk.mp4"] == "walk.glb"
    with pytest.raises(InputError, match=r"call it walk\.mov\.views"):
        beside(videos / "walk.mov")
