import json
import shutil

import pytest

from rotorig.formats.views import read_views, views_json
from rotorig.schemas.errors import InputError

SIDE = {"video": "clips/côté.mp4", "azimuth": 90, "elevation": -5.5}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "views/clips").mkdir(parents=True)
    (tmp_path / "views" / SIDE["video"]).touch()
    return tmp_path / "views"


def read(folder, content, encoding="utf-8"):
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    (folder / "views.json").write_text(text, encoding)
    return read_views(folder)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("change", [{}, {"video": "clips\\côté.mp4"}, {"azimuth": "90"}, {"fov": None}])
def test_a_file_as_users_save_it_is_read(folder, encoding, change):
    (entry,) = read(folder, [SIDE | change], encoding)
    assert (entry.video, entry.azimuth, entry.elevation, entry.fov) == (folder / SIDE["video"], 90, -5.5, None)
    assert read_views(folder / "views.json") == (entry,)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([{"video": SIDE["video"], "azimut": 90}], "view 1: unknown key 'azimut'; did you mean \"azimuth\""),
        ([SIDE | {"FOV": 30}], 'did you mean "fov"'),
        ([SIDE | {"x": 1}], "the keys are video, azimuth"),
        ([{"video": SIDE["video"]}], '"azimuth" is missing'),
        ([SIDE | {"azimuth": "90,5"}], "\"azimuth\" is '90,5', but it should be a valid number"),
        ([SIDE | {"azimuth": True}], '"azimuth" cannot be true'),
        ([SIDE | {"offset": float("nan")}], "finite"),
        ([SIDE | {"fov": 0.6}], '"fov" is 0.6'),
        ([SIDE | {"sync": "frames", "offset": 1}], "go by the clock"),
        ([SIDE | {"video": 60}], "name in quotes"),
        ([SIDE | {"video": "clips/cote.mp4"}], "did you mean 'côté.mp4'"),
        ([SIDE | {"video": "a" * 999}], "view 1"),
        ([SIDE, SIDE | {"azimuth": 180}], "views 1 and 2 are the same video"),
        ([SIDE, "other.mp4"], "view 2: it must be an object"),
        ([SIDE] * 33, "limit is 32"),
        ([], "must be a list"),
        ({"views": [SIDE]}, "must be a list"),
        ('[{"azimuth": 1, "azimuth": 2}]', "twice"),
        ('[{"azimuth": 1},]', "not valid JSON.*line 1"),
        pytest.param(" " * 1_000_001, "limit of 1 MB", id="huge"),
    ],
)
def test_a_bad_file_gets_one_line_with_the_cause(folder, content, cause):
    with pytest.raises(InputError, match=rf"^.*views\.json: .*{cause}.*$"):
        read(folder, content)


def test_a_folder_without_the_list_is_refused(folder):
    with pytest.raises(InputError, match=r"views\.json: no such file"):
        read_views(folder)


def test_the_cache_key_follows_the_angles_and_not_the_folder(folder, tmp_path):
    key = views_json(read(folder, [SIDE]))
    assert views_json(read_views(shutil.copytree(folder, tmp_path / "moved"))) == key
    assert views_json(read(folder, [SIDE | {"azimuth": 91}])) != key
