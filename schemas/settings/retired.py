"""Keys and presets that a release had and this one has not. Records, settings files and --set are read through it."""

from typing import Any

from .released import PRESETS_0_1, PRESETS_CHANGED_IN_0_2

RETIRED: dict[str, str | None] = {
    "refine.loop": "finish.loop",
    "refine.root_motion": "finish.root_motion",
    "export.mirror": "finish.mirror",
    "fit.search.bounce": None,
    "fit.search.mirror_image": None,
}
"""Each old dotted key, with today's name for it, or None if it was removed.

A renamed key keeps its value. A value given for a removed key is left out, with a note.
"""
RETIRED_PRESETS = {"best": PRESETS_0_1["best"] | PRESETS_CHANGED_IN_0_2["best"]}
"""With the values that each last had."""


def on_todays_preset(preset: str, chosen: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """What was stored with a preset that is gone keeps its values, as if they had been chosen."""
    return ("default", RETIRED_PRESETS[preset] | chosen) if preset in RETIRED_PRESETS else (preset, chosen)


def former_keys(section: str) -> dict[str, Any]:
    """For its JSON schema, by which Prefect checks a deployment: they are allowed, and its form does not show them."""
    names = (key.removeprefix(f"{section}.") for key in RETIRED if key.rpartition(".")[0] == section)
    return {"patternProperties": {f"^{name}$": {} for name in names}}
