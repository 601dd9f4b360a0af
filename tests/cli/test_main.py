import subprocess
import sys
import tomllib

import pytest

from rotorig.cli.main import main


def test_set_may_be_repeated_or_take_several(capsys):
    assert main(["settings", "--set", "decode.max_side=100", "segment.point=1,2", "--set", "segment.frame=3"]) == 0
    tree = tomllib.loads(capsys.readouterr().out)
    assert (tree["decode"]["max_side"], tree["segment"]["point"], tree["segment"]["frame"]) == (100, [1, 2], 3)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["absent[red]\n\x1b.mp4", "rig.glb", "-o", "a.glb"], "absent[red]\\n\\x1b.mp4: cannot be read"),
        (["video.mp4", "rig.glb", "-o", "rig.glb"], "would overwrite the input rig.glb"),
        (["video.mp4", "rig.glb", "-o", "empty.glb", "--settings", "empty.glb"], "would overwrite"),
        (["video.mp4", "rig.glb", "-o", "a.txt"], "must end in .glb"),
        (["video.mp4", "rig.glb"], "--output"),
        (["video.mp4", "rig.glb", "-o", "a.glb", "--point", "3"], "segment.point"),
        (["video.mp4", "rig.glb", "-o", "a.glb", "--box", "9,9,1,1"], "left < right"),
        (["video.mp4", "rig.glb", "-o", "a.glb", "--point", "3,4", "--masks", "."], "--masks"),
        (["video.mp4", "rig.glb", "-o", "a.glb", "--start", "2", "--end", "1"], "end must come after start"),
        (["video.mp4", "rig.glb", "-o", "a.glb", "--name=-x"], "cannot name a run"),
    ],
)
def test_a_mistake_gets_one_line_and_makes_nothing(arguments, expected, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in (names := {"video.mp4", "rig.glb", "empty.glb"}):
        (tmp_path / name).touch()
    assert main(["run", *arguments]) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert expected in line
    assert {path.name for path in tmp_path.iterdir()} == names


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["rerun", "walk"], "no run named 'walk'"),
        (["batch", "videos", "-o", "out"], "at least one rig"),
        (["batch", "rig.bvh", "rig.bvh", "-o", "out"], "takes a folder"),
        (["batch", "videos", "rig.bvh", "-o", "videos"], "a folder of their own"),
        (["batch", "videos", "rig.bvh", "-o", "out", "--format", "bvh", "--together"], "holds one clip"),
        (
            ["batch", "videos", "rig.bvh", "-o", "out", "--set", "replace.fit=absent.py:fit"],
            "absent.py: cannot be read",
        ),
        (["serve"], "prefect.yaml: cannot be read"),
        (["serve", "--file", "rig.bvh"], "must list deployments"),
        (["serve", "--together"], "name the videos"),
        (["serve", "videos", "rig.bvh"], "with -o"),
    ],
)
def test_other_commands_mistakes_get_one_line_too(arguments, expected, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "videos").mkdir()
    (tmp_path / "rig.bvh").touch()
    assert main(arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert expected in line
    assert len(list(tmp_path.rglob("*"))) == 2


def test_the_commands_load_nothing_slow_before_they_need_it():
    program = "import sys, rotorig.cli.main; print({'prefect', 'torch', 'numba', 'zarr', 'cv2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
