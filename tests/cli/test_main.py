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
        (["video.mp4", "rig.glb", "-o", "a.fbx"], "must end in .glb"),
        (["video.mp4", "rig.glb"], "--output"),
        (["video.mp4", "rig.glb", "-o", "a.glb", "--point", "3"], "segment.point"),
        (["video.mp4", "rig.glb", "-o", "a.glb", "--box", "9,9,1,1"], "left < right"),
        (["video.mp4", "rig.glb", "-o", "a.glb", "--point", "3,4", "--masks", "."], "--masks"),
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
