from dataclasses import dataclass, fields, is_dataclass

import numpy as np
import pytest
import zarr
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from hypothesis.strategies import sampled_from
from jaxtyping import Float

from rotorig.schemas.footage import Footage
from rotorig.schemas.rig import Clip
from rotorig.storage import DamagedArtifactError, Provenance, load, save
from rotorig.storage.arrays import StoredFrames


@dataclass(frozen=True)
class Bare:
    values: np.ndarray


@dataclass(frozen=True)
class Mixed:
    clips: tuple[Clip, ...]
    no_clips: tuple[Clip, ...]
    present: Clip | None
    absent: Clip | None
    names: tuple[str, ...]
    pairs: tuple[tuple[int, str], ...]
    curves: dict[str, Float[np.ndarray, "step"]]
    count: int
    share: float


def clip(name, frames):
    random = np.random.default_rng(frames).random
    return Clip(name, random(frames), random((frames, 2, 3)), random((frames, 2, 4)), random((frames, 2, 3)))


def footage():
    return Footage(np.random.default_rng(0).integers(0, 255, (3, 8, 8, 3), np.uint8), np.arange(3) / 24)


def assert_same(one, other):
    if isinstance(one, StoredFrames):
        one = one[:]
    assert type(one) is type(other)
    if is_dataclass(one):
        for field in fields(one):
            assert_same(getattr(one, field.name), getattr(other, field.name))
    elif isinstance(one, dict):
        assert_same(tuple(one.items()), tuple(other.items()))
    elif isinstance(one, tuple):
        for pair in zip(one, other, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(one, other, strict=True)


def test_a_second_reading_shows_what_is_stored_and_not_what_was_done_to_the_first(tmp_path):
    path = tmp_path / "a.zarr"
    save(path, Bare(np.arange(3)))
    load(path, Bare).values[:] = 9
    assert load(path, Bare).values.tolist() == [0, 1, 2]
    save(path, Bare(np.arange(2)))
    assert load(path, Bare).values.tolist() == [0, 1]


def test_every_kind_of_field_comes_back(tmp_path):
    clips, names = (clip("../走る", 3), clip("", 1)), ("[b]", 'a"b')
    mixed = Mixed(clips, (), clip("c", 2), None, names, ((1, "a"),), {"z/..": np.ones(2), "a": np.ones(0)}, 7, np.inf)
    save(tmp_path / "a.zarr", mixed)
    assert_same(load(tmp_path / "a.zarr", Mixed), mixed)


@given(arrays(sampled_from(["?", "u1", "i4", "i8", "f2", "f4", "f8"]), array_shapes(min_dims=0, min_side=0)))
def test_any_array_comes_back(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("array") / "a.zarr"
    save(path, Bare(values.T))
    assert_same(load(path, Bare), Bare(values.T))


def test_plain_zarr_finds_dimensions_and_provenance(tmp_path):
    save(tmp_path / "a.zarr", footage(), Provenance("decode", 2, {"side": 4}, {"video": "abc"}, 1.5))
    group = zarr.open_group(tmp_path / "a.zarr", mode="r")
    assert group["frames"].metadata.dimension_names == ("frame", "height", "width", "rgb")
    assert group.attrs["format"] == 1
    assert Provenance(**group.attrs["provenance"]) == Provenance("decode", 2, {"side": 4}, {"video": "abc"}, 1.5)


def test_the_loss_or_damage_of_any_file_is_noticed(tmp_path):
    path = tmp_path / "a.zarr"
    save(path, footage())
    files = [file for file in path.rglob("*") if file.is_file()]
    assert len(files) == 5
    for file in files:
        whole = file.read_bytes()
        for damaged in (None, b"", whole[:-1] + bytes([whole[-1] ^ 1])):
            file.unlink() if damaged is None else file.write_bytes(damaged)
            with pytest.raises(DamagedArtifactError):
                load(path, Footage)
        file.write_bytes(whole)
    assert_same(load(path, Footage), footage())


def test_a_failed_write_keeps_the_old_artifact_and_leaves_no_part(tmp_path):
    save(tmp_path / "a.zarr", footage())
    with pytest.raises(ValueError, match="data type"):
        save(tmp_path / "a.zarr", Footage(footage().frames, np.array([object()])))
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == ["a.zarr"]
    assert_same(load(tmp_path / "a.zarr", Footage), footage())


def test_a_folder_of_other_things_is_not_replaced(tmp_path):
    (tmp_path / "mine").mkdir()
    with pytest.raises(FileExistsError):
        save(tmp_path / "mine", footage())
