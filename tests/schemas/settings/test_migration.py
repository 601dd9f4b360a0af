import pytest

from rotorig.schemas.settings import Settings
from rotorig.schemas.settings.migration import choices_in
from rotorig.schemas.settings.presets import PRESETS
from rotorig.schemas.settings.released import CHANGED_IN_0_2, DEFAULTS_0_1, PRESETS_0_1
from rotorig.schemas.settings.retired import RETIRED, RETIRED_PRESETS

DEFAULTS_0_2, RERUN_BY_0_2 = DEFAULTS_0_1 | CHANGED_IN_0_2, CHANGED_IN_0_2 | DEFAULTS_0_1


def test_every_released_key_and_preset_is_still_known():
    today = Settings().flat().keys()
    assert DEFAULTS_0_2.keys() - today <= RETIRED.keys(), "add them to schemas/settings/retired.py"
    assert not RETIRED.keys() & today and set(filter(None, RETIRED.values())) <= today
    assert PRESETS_0_1.keys() <= PRESETS.keys() | RETIRED_PRESETS.keys()


@pytest.mark.parametrize(
    ("start", "preset", "chosen"),
    [
        (DEFAULTS_0_1, "default", {}),
        (DEFAULTS_0_1, "default", {"fit.iterations": 40}),
        (DEFAULTS_0_2, "default", {"fit.iterations": 120}),
        (DEFAULTS_0_2, "default", {"fit.iterations": 0, "segment.point": [1, 2]}),
        (RERUN_BY_0_2, "default", {}),
        (RERUN_BY_0_2, "default", {"fit.iterations": 300}),
        (RERUN_BY_0_2, "draft", {}),
        (DEFAULTS_0_1, "best", {"decode.max_side": 960}),
        (DEFAULTS_0_2, "published", {"fit.seed": 1}),
    ],
)
def test_choices_are_told_from_the_defaults_of_their_day(start, preset, chosen):
    assert choices_in(start | PRESETS_0_1[preset] | chosen) == (preset, chosen)


def test_a_removed_key_is_left_out_of_a_deployments_tree():
    given = {"fit": {"search": {"bounce": 3, "rounds": 2}}}
    assert Settings.model_validate(given).fit.search.rounds == 2
    assert "bounce" in given["fit"]["search"]
