"""Keys that a release had and this one has not. Runs' records, settings files and --set are all read through it."""

from typing import Any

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


def former_keys(section: str) -> dict[str, Any]:
    """For its JSON schema, by which Prefect checks a deployment: they are allowed, and its form does not show them."""
    names = (key.removeprefix(f"{section}.") for key in RETIRED if key.rpartition(".")[0] == section)
    return {"patternProperties": {f"^{name}$": {} for name in names}}
