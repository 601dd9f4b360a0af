import numpy as np
import pytest

from rotorig.formats.video import encode_video
from rotorig.schemas.progress import listener
from rotorig.schemas.settings.decode import DecodeSettings
from rotorig.stages.decode import decode


def test_frames_keep_their_order_and_uneven_times(tmp_path):
    seconds, levels = np.array([0, 0.04, 0.5, 0.52]), [20, 80, 140, 200]
    video = tmp_path / "a.mp4"
    video.write_bytes(encode_video((np.full((96, 128, 3), level, np.uint8) for level in levels), seconds))
    heard = []
    token = listener.set(lambda label, done, total: heard.append((done, total)))
    footage = decode(video, DecodeSettings(max_side=64))
    listener.reset(token)
    assert (footage.frames.shape, footage.scale, heard[-1]) == ((4, 48, 64, 3), 0.5, (4, 4))
    np.testing.assert_allclose(footage.frames[:].mean(axis=(1, 2, 3)), levels, atol=3)
    np.testing.assert_allclose(footage.seconds, seconds, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("animated.gif", (30, 139, 160)),
        ("h264_rotated90.mp4", (45, 160, 90)),
        ("h264_vfr_extreme.mp4", (63, 73, 160)),
        ("hevc_10bit_hdr10_vfr.mp4", (28, 90, 160)),
        ("iphone_rotated_hevc_10bit_dolbyvision.mov", (4, 160, 90)),
        ("vp9_alpha.webm", (150, 160, 160)),
    ],
)
def test_real_formats(shared, name, shape):
    footage = decode(shared / "data/videos/formats" / name, DecodeSettings(max_side=160))
    assert footage.frames.shape == (*shape, 3)
    assert footage.seconds[0] == 0
    assert (np.diff(footage.seconds) > 0).all()
