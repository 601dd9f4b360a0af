"""Projects as earlier releases left them. releases/make.py made each, with that release's real stages."""

import tarfile
from dataclasses import replace
from pathlib import Path

import pytest

from rotorig.cli.main import main
from rotorig.flows import batch, explain, rerun
from rotorig.flows.animation import remembered
from rotorig.report import run_page
from rotorig.schemas.errors import InputError
from rotorig.schemas.settings import Settings, load_settings
from rotorig.schemas.settings.retired import RETIRED, RETIRED_PRESETS
from rotorig.storage import Workspace
from rotorig.storage.pruning import prune
from rotorig.storage.records import write_record

PLAIN = {"fit.seed": 7, "decode.max_side": 64}


@pytest.fixture(params=["0.1.0", "0.2.0", "0.3.0", "0.4.0", "0.5.0"])
def project(request, tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("releases") / f"{request.param}.tar.xz") as archive:
        archive.extractall(tmp_path / "takes", filter="data")
    monkeypatch.chdir(tmp_path / "takes")
    return Workspace(".rotorig")


def test_its_runs_open_whole_with_only_what_was_chosen(project):
    plain, walk = project.run("plain"), project.run("walk")
    assert (plain.preset, plain.settings) == ("default", PLAIN)
    is_mirrored = walk.settings.get("export.mirror") or walk.settings["finish.mirror"]
    assert (walk.preset, is_mirrored, "fit.search.collision" in walk.settings) == ("draft", 1, 0)
    assert not prune(project).artifacts
    for arguments in ([], ["walk"], *(["walk", stage.name] for stage in walk.stages), ["walk", "--masks", "masks"]):
        assert main(["inspect", *arguments]) == 0
    page = run_page(project, walk)
    assert all(f'data-pane="{pane}"' in page for pane in ("fit", "character", "mask", "matches"))
    assert "no longer holds" not in page and "/tmp" not in page.split('id="data"')[0]
    assert explain("walk")


@pytest.mark.usefixtures("server")
def test_a_rerun_and_a_batch_go_on_from_there(project, toys):
    assert rerun("plain", until="decode").run.settings == PLAIN
    (entry,) = batch("videos", "post.gltf", "animated", settings=toys, settle=0).videos
    assert (entry.status, entry.output, entry.run) == ("done", "walk.glb", "walk")
    assert project.run("walk").settings["finish.mirror"]
    # The old preview is replaced, and the old page, which toy stages cannot match, is gone.
    assert {path.name for path in Path("animated").glob("walk*")} == {"walk.glb", "walk.preview.mp4"}


def test_a_run_on_a_preset_that_is_gone_keeps_its_values(project):
    write_record(project.shelf, replace(project.run("plain"), preset="best", corrections=("preset",)))
    job = remembered("plain", ".rotorig")
    assert (job.settings.preset, job.settings.chosen()) == ("default", RETIRED_PRESETS["best"] | PLAIN)
    assert "fit.search.rounds" in job.corrections


def test_a_fit_of_ones_own_with_other_arguments_is_told_the_present_ones(run, toys):
    with pytest.raises(InputError, match=r"refine must take \(footage, masks, character, camera, landmarks"):
        run({"replace.fit": toys["replace.refine"]})


def test_a_full_settings_file_holds_only_its_changes_fast(project):
    settings = load_settings("full.toml")
    assert settings.chosen() == {"fit.seed": 7}
    assert settings.flat() == Settings().flat() | {"fit.seed": 7}


def test_renamed_and_removed_keys_are_followed_in_records_and_files(project, monkeypatch):
    monkeypatch.setitem(RETIRED, "fit.seed", "views.seed")
    monkeypatch.setitem(RETIRED, "decode.max_side", None)
    Path("full.toml").write_text(
        Path("full.toml").read_text().replace("# max_side", "max_side").replace("e = 960", "e = 64")
    )
    for settings in (remembered("plain", ".rotorig").settings, load_settings("full.toml")):
        assert settings.chosen() == {"views.seed": 7}
        assert "decode.max_side is no longer a setting" in settings.notes[0]
