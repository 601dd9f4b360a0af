import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pytest
import zarr
from hypothesis import given
from hypothesis.strategies import slices

from rotorig.schemas.footage import Masks
from rotorig.schemas.frames import Frames, Spool
from rotorig.schemas.views import View, Views
from rotorig.storage import DamagedArtifactError, load, save

PICTURES = np.random.default_rng(0).integers(0, 256, (23, 400, 500, 3), np.uint8)  # three to a chunk


@dataclass(frozen=True)
class Film:
    pictures: Annotated[Frames, "frame height width rgb"]
    alpha: Annotated[Frames, "frame height width"] | None = None


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = tmp_path_factory.mktemp("film") / "a.zarr"
    save(path, Film(Spool.of(PICTURES)))
    return load(path, Film).pictures


def test_stored_frames_act_as_an_array(stored):
    assert (stored.shape, stored.dtype, len(stored)) == (PICTURES.shape, np.uint8, 23)
    assert all(np.array_equal(*pair) for pair in zip(stored, PICTURES, strict=True))
    assert np.array_equal(stored[np.int64(-2)], PICTURES[-2])
    assert np.array_equal(np.asarray(pickle.loads(pickle.dumps(stored))), PICTURES)
    with pytest.raises(IndexError):
        stored[23]


@given(slices(23))
def test_any_slice(stored, frames):
    assert np.array_equal(stored[frames], PICTURES[frames])


def test_threads_may_read_and_draw_on_frames(stored):
    def read_and_spoil(frame):
        picture = stored[frame]
        same = np.array_equal(picture, PICTURES[frame])
        picture[:] = 0
        return same

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(read_and_spoil, np.random.default_rng(0).integers(23, size=100)))


def test_optional_nested_empty_and_stored_frames_can_be_written(tmp_path, stored):
    alpha = PICTURES[..., 0] > 0
    save(tmp_path / "a.zarr", Film(stored, Spool.of(alpha)))
    film = load(tmp_path / "a.zarr", Film)
    assert np.array_equal(film.pictures[:], PICTURES) and np.array_equal(film.alpha[:], alpha)
    group = zarr.open_group(tmp_path / "a.zarr", mode="r")
    assert group["alpha"].metadata.dimension_names == ("frame", "height", "width")
    assert np.array_equal(group["pictures"][5], PICTURES[5])
    assert group["alpha"].compressors and not group["pictures"].compressors

    save(tmp_path / "b.zarr", Views((View("side", 90, 0, np.arange(0), PICTURES[:0], Spool((0, 4, 4), bool)),)))
    assert load(tmp_path / "b.zarr", Views).views[0].masks[:].shape == (0, 4, 4)


def test_memory_does_not_grow_with_the_length(tmp_path):
    masks = Spool((200, 1000, 1000), bool)
    tracemalloc.start()
    try:
        save(tmp_path / "a.zarr", Masks(masks))
        assert sum(not mask.any() for mask in load(tmp_path / "a.zarr", Masks).subject) == 200
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 30e6


@pytest.mark.parametrize("damage", ["delete", "swap"])
def test_a_chunk_lost_after_opening_is_an_error_and_not_zeros(tmp_path, damage):
    save(tmp_path / "a.zarr", Film(PICTURES[:6]))
    pictures = load(tmp_path / "a.zarr", Film).pictures
    first, second = (tmp_path / f"a.zarr/pictures/c/{chunk}/0/0/0" for chunk in (0, 1))
    second.unlink() if damage == "delete" else second.write_bytes(first.read_bytes())
    assert np.array_equal(pictures[0], PICTURES[0])
    with pytest.raises(DamagedArtifactError, match="pictures/c/1"):
        pictures[4]
