import subprocess
import sys
from pathlib import Path

import pytest

from rotorig.flows.demo import creature_glb
from rotorig.formats import outputs
from rotorig.formats.gltf.document import Document
from rotorig.formats.outputs import check_ending
from rotorig.schemas.errors import InputError


@pytest.mark.parametrize(
    ("name", "clips", "expected"),
    [
        ("a.obj", 1, "must end in .glb, .gltf"),
        ("a.bvh", 2, "holds one clip"),
        ("a.FBX", 1, "needs Blender"),
        ("a.usdz", 1, "usd extra"),
        ("a.vrma", 1, "rig.glb is none"),
        ("a.vrm", 1, "rig.glb is none"),
    ],
)
def test_what_cannot_be_written_is_refused_by_name(tmp_path, monkeypatch, name, clips, expected):
    (tmp_path / "rig.glb").write_bytes(creature_glb())
    monkeypatch.setenv("ROTORIG_BLENDER", str(tmp_path / "absent"))
    monkeypatch.setattr(outputs, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=f"^{name}: .*{expected}"):
        check_ending(Path(name), tmp_path / "rig.glb", clips)


@pytest.mark.parametrize("extension", ["VRM", "VRMC_vrm"])
def test_an_avatar_is_known_by_its_content(tmp_path, extension):
    document, rig = Document.parse(creature_glb()), tmp_path / "rig.glb"
    document.json["extensions"] = {extension: {}}
    rig.write_bytes(document.to_glb())
    check_ending(Path("a.vrma"), rig)
    rig.write_bytes(rig.read_bytes().replace(b'"VRM', b'"XYZ'))
    with pytest.raises(InputError):
        check_ending(Path("a.vrma"), rig)


def test_the_check_imports_nothing_slow():
    script = "import sys, rotorig.formats.outputs; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
