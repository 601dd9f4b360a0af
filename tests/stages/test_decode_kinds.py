"""Trims, transparency, HDR, folders and cuts."""

import shutil
import tracemalloc
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest
from PIL import Image
from pydantic import ValidationError

from rotorig.formats.video import check_video, timeline_of, video_files
from rotorig.schemas.errors import InputError
from rotorig.schemas.settings.decode import DecodeSettings
from rotorig.schemas.settings.segment import SegmentSettings
from rotorig.stages.decode import decode
from rotorig.stages.segment import segment


def write(path, pictures, codec="libx264", layout="yuv420p", options=None):
    pictures = list(pictures)
    if codec == "png":
        path.mkdir()
        for number, picture in enumerate(pictures):
            Image.fromarray(picture).save(path / f"{number}.png")
    elif codec == "gif":
        first, *rest = (Image.fromarray(picture) for picture in pictures)
        first.save(path, save_all=True, append_images=rest, duration=40, disposal=2 * (first.mode == "RGBA"))
    else:
        with av.open(str(path), "w") as container:
            height, width, channels = pictures[0].shape
            stream = container.add_stream(codec, 25, options, width=width, height=height, pix_fmt=layout)
            for picture in pictures:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgba" if channels == 4 else "rgb24")))
            container.mux(stream.encode())
    return path


def pan(seed, count, speed=2):
    noise = np.random.default_rng(seed).integers(0, 256, (12, 80, 3), np.uint8)
    scene = cv2.resize(noise, (800, 96), interpolation=cv2.INTER_CUBIC)
    return [scene[:, speed * frame % 600 :][:, :128].copy() for frame in range(count)]


KINDS = [
    *((name, "libx264") for name in ("a.mp4", "a.mkv", "a.ts", "a.avi", "a.h264")),
    *[("a.mpg", "mpeg2video"), ("b.avi", "mpeg4"), ("a.webm", "libvpx"), ("a.gif", "gif"), ("a", "png")],
]


@pytest.mark.parametrize(("name", "codec"), KINDS)
def test_a_trim_gives_the_very_frames_of_the_whole(tmp_path, name, codec):
    video = write(tmp_path / name, pan(0, 30), codec, options={"g": "8", "bf": "2"})
    whole = decode(video, DecodeSettings(rate=25))
    np.testing.assert_allclose(whole.seconds, np.arange(30) / 25, atol=1e-3)
    for first, stop in (0, 5), (7, 17), (16, 19), (21, 99):
        part = decode(video, DecodeSettings(rate=25, start=first / 25, end=stop / 25))
        np.testing.assert_array_equal(part.frames[:], whole.frames[first:stop])
        assert (part.first_frame, part.whole_frames, part.seconds[0], part.notes) == (first, 30, 0, ())
        assert part.start == pytest.approx(first / 25, abs=1e-3)


def test_limits_apply_to_the_trimmed_part(tmp_path):
    video = write(tmp_path / "a.mp4", pan(0, 30))
    assert check_video(video, DecodeSettings(start=1, max_frames=5)) == 5
    assert not timeline_of(video, DecodeSettings(start=9)).kept
    with pytest.raises(InputError, match=r"a\.mp4.*leave 0 frames.*1\.16 s"):
        check_video(video, DecodeSettings(start=9))
    with pytest.raises(ValidationError, match="after start"):
        DecodeSettings(start=2, end=1)


def test_a_full_disk_is_named_before_decoding(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=1000))
    with pytest.raises(InputError, match=r"a\.mp4.*TMPDIR"):
        decode(write(tmp_path / "a.mp4", pan(0, 3)), DecodeSettings())


def test_memory_does_not_grow_with_length(tmp_path):
    video = write(tmp_path / "a.mp4", pan(0, 200))
    tracemalloc.start()
    footage = decode(video, DecodeSettings())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.15 * np.prod(footage.frames.shape)


@pytest.mark.parametrize(
    ("name", "codec", "layout"),
    [
        ("a.webm", "libvpx-vp9", "yuva420p"),
        ("a.mov", "prores_ks", "yuva444p10le"),
        ("a.gif", "gif", ""),
        ("a", "png", ""),
    ],
)
def test_alpha_is_the_mask(tmp_path, name, codec, layout):
    true = np.zeros((5, 96, 128), bool)
    for frame in range(1, 5):
        true[frame, 30:60, 10 * frame :][:, :20] = True
    pictures = (np.dstack([picture, mask * np.uint8(255)]) for picture, mask in zip(pan(0, 5), true, strict=True))
    footage = decode(write(tmp_path / name, pictures, codec, layout), DecodeSettings())
    assert footage.frames[2][:20].min() > 250
    np.testing.assert_array_equal(segment(footage, SegmentSettings(model="none")).subject[:], true)


def test_an_opaque_alpha_is_none(tmp_path):
    pictures = (cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA) for picture in pan(0, 3))
    footage = decode(write(tmp_path / "a", pictures, "png"), DecodeSettings())
    assert footage.opaque is None
    np.testing.assert_array_equal(footage.frames[:], pan(0, 3))


# BT.2408's signal levels for black, an 18% grey card (26 nits) and diffuse white; then the peak.
@pytest.mark.parametrize(("transfer", "signals"), [(16, (0, 0.38, 0.58, 0.75)), (18, (0, 0.38, 0.75, 1))])
def test_hdr_is_tone_mapped(tmp_path, transfer, signals):
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = container.add_stream("ffv1", 25, width=16, height=16, pix_fmt="yuv444p10le")
        stream.codec_context.color_trc, stream.codec_context.color_primaries = transfer, 9
        for signal in signals:
            frame = av.VideoFrame.from_ndarray(np.full((16, 16, 3), 65535 * signal, np.uint16), "rgb48le")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    colours = decode(tmp_path / "a.mkv", DecodeSettings()).frames[:][:, 8, 8]
    np.testing.assert_allclose(colours, np.repeat([[0], [100], [225], [249]], 3, axis=1), atol=3)


def test_a_folder_of_photos_comes_upright_and_in_order(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    for number in 8, 9, 10:
        picture = np.zeros((64, 128, 3), np.uint8)
        picture[:32, :32] = 25 * number
        Image.fromarray(picture).save(tmp_path / f"IMG_{number}.JPG", exif=exif)
    (tmp_path / "Thumbs.db").touch()
    footage = decode(tmp_path, DecodeSettings(rate=10, max_side=64))
    assert (len(video_files(tmp_path)), footage.frames.shape, footage.scale) == (3, (3, 64, 32, 3), 0.5)
    np.testing.assert_allclose(footage.frames[:][:, 4, -4, 0], [200, 225, 250], atol=3)
    np.testing.assert_allclose(footage.seconds, [0, 0.1, 0.2])


def test_grey_of_16_bits_is_scaled(tmp_path):
    video = write(tmp_path / "a", [np.full((8, 8), 0x8000, np.uint16)] * 3, "png")
    assert (decode(video, DecodeSettings()).frames[0] == 128).all()


def test_a_stray_or_broken_picture_is_named(tmp_path):
    video = write(tmp_path / "a", [*pan(0, 3), np.zeros((50, 20, 3), np.uint8)], "png")
    with pytest.raises(InputError, match=r"3\.png.*20 x 50"):
        decode(video, DecodeSettings())
    (video / "1.png").write_bytes((video / "1.png").read_bytes()[:200])
    with pytest.raises(InputError, match=r"1\.png"):
        decode(video, DecodeSettings())


def with_subject(ground, flipped):
    stripes = np.indices((24, 30))[int(flipped)] // 6 % 2 * 255
    ground[24:48, 34:64] = stripes[..., None]
    return ground


def test_a_cut_is_reported_with_the_trim_that_removes_it(tmp_path):
    video = write(tmp_path / "a.mp4", pan(0, 11) + pan(1, 20) + pan(2, 6, speed=3))
    (note,) = decode(video, DecodeSettings(start=0.1)).notes
    assert "at 0.44 s, 1.24 s" in note
    assert note.endswith("--start 0.44 --end 1.24")
    shot = decode(video, DecodeSettings(start=0.44, end=1.24))
    assert (shot.first_frame, len(shot.frames), shot.notes) == (11, 20, ())


@pytest.mark.parametrize(
    "pictures",
    [
        pan(0, 15, speed=40),
        [picture for picture in pan(0, 8, speed=40) for _ in range(6)],
        [*pan(0, 6), np.full((96, 128, 3), 255, np.uint8), *pan(0, 12)[7:]],
        [(picture * frame / 11).astype(np.uint8) for frame, picture in enumerate(np.array(pan(0, 12), int))],
        [with_subject(pan(0, 1)[0] // 4, frame > 6) for frame in range(12)],
    ],
    ids=["whip", "repeated frames", "flash", "fade", "a quick subject"],
)
def test_other_changes_are_no_cuts(tmp_path, pictures):
    assert decode(write(tmp_path / "a.mp4", pictures), DecodeSettings()).notes == ()
