import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rotorig.formats.masks import list_masks, read_mask
from rotorig.schemas.errors import InputError

MASK = np.zeros((24, 32), bool)
MASK[5:15, 9:20] = True


@pytest.mark.parametrize(
    ("name", "inside", "outside"),
    [
        ("one.png", np.uint8(1), 0),
        ("deep.png", np.uint16(1), 0),
        ("colour.png", np.uint8([0, 0, 1]), 0),
        ("opaque.png", np.uint8([9, 9, 9, 255]), (0, 0, 0, 255)),
        ("cutout.png", np.uint8([0, 0, 0, 255]), (255, 255, 255, 0)),
        ("lossy.jpg", np.uint8(255), 0),
        ("plain.tif", np.uint8(255), 0),
    ],
)
def test_kinds_of_picture(tmp_path, name, inside, outside):
    cv2.imwrite(str(tmp_path / name), np.where(MASK[..., None], inside, outside).astype(inside.dtype))
    np.testing.assert_array_equal(read_mask(tmp_path / name), MASK)


@pytest.mark.parametrize("background", [(0, 0, 0), (68, 1, 84)])
def test_palettes(tmp_path, background):
    palette = np.full((256, 4), 255, np.uint8)
    palette[:2, 1:] = background, (128, 0, 0)
    codec = av.CodecContext.create("png", "w")
    codec.height, codec.width, codec.pix_fmt = *MASK.shape, "pal8"
    (packet,) = codec.encode(av.VideoFrame.from_ndarray((MASK.astype(np.uint8), palette), "pal8"))
    (tmp_path / "a.png").write_bytes(bytes(packet))
    np.testing.assert_array_equal(read_mask(tmp_path / "a.png"), MASK)


@given(st.sets(st.integers(0, 1200), max_size=8))
def test_order_is_natural_and_stray_files_are_left_out(tmp_path_factory, numbers):
    folder, names = tmp_path_factory.mktemp("masks"), [f"take2_{number}.PNG" for number in sorted(numbers)]
    for name in (*names, ".DS_Store", "Thumbs.db", "._take2_1.png", "notes.txt"):
        (folder / name).touch()
    assert [path.name for path in list_masks(folder)] == names


@pytest.mark.parametrize("content", [b"", b"not a picture"])
def test_an_unreadable_picture_is_named(tmp_path, content):
    (tmp_path / "7.png").write_bytes(content)
    with pytest.raises(InputError, match=r"7\.png"):
        read_mask(tmp_path / "7.png")
