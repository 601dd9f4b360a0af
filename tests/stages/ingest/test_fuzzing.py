import subprocess
import sys
from pathlib import Path

import pytest

COUNT = 30


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
@pytest.mark.parametrize("kind", ["gltf", "draco", "bvh", "rignet"])
def test_a_spoiled_rig_is_refused_in_one_line_or_can_be_animated(tmp_path, kind):
    command = [sys.executable, Path(__file__).with_name("fuzzing.py"), kind, tmp_path, str(COUNT)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    assert int(done.stdout) < COUNT
