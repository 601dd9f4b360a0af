import pytest
from hypothesis import given
from hypothesis import strategies as st

from rotorig.formats.pairs import pairs_json, read_pairs
from rotorig.schemas.errors import InputError
from rotorig.schemas.pairs import Pair


@given(st.dictionaries(st.text(), st.text(), min_size=1))
def test_saved_pairs_read_back(tmp_path_factory, sources):
    pairs, path = tuple(Pair(s, t) for t, s in sources.items()), tmp_path_factory.getbasetemp() / "pairs.json"
    path.write_bytes(pairs_json(pairs))
    assert read_pairs(path) == pairs


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_authors_other_keys_are_left_alone(tmp_path, encoding):
    text = '{"source_name": "a", "root_joint": "b", "mapping": [{"source": "Hüfte", "target": "hip"}]}'
    (tmp_path / "pairs.json").write_text(text, encoding)
    assert read_pairs(tmp_path / "pairs.json") == (Pair("Hüfte", "hip"),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ('{"mapping": [\n// legs\n]}', "line 2, '// legs'.*no comment"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", 'with the key "mapping"'),
        ('{"Mappings": []}', "is 'Mappings' meant to be that"),
        ('{"mapping": []}', "is empty"),
        ('{"mapping": [{"source": "a", "target": 3}]}', 'in pair 1, "target" must be a name'),
        ('{"mapping": [{"source": "a", "source": "b", "target": "c"}]}', "stands twice"),
        ('{"mapping": [{"source": "a", "target": "c"}, {"source": "b", "target": "c"}]}', "already has the source 'a'"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named(tmp_path, text, cause):
    (tmp_path / "pairs.json").write_text(text)
    with pytest.raises(InputError, match=rf"pairs\.json: .*{cause}"):
        read_pairs(tmp_path / "pairs.json")
