"""Reads a hints file: a user's corrections, in TOML."""

import difflib
from pathlib import Path

from pydantic import ValidationError

from ..schemas.errors import InputError
from ..schemas.hints import Contact, Hints, Lock, Pin, Swap
from ..schemas.settings.overrides import read_toml

_TABLES = {"pin": Pin, "swap": Swap, "lock": Lock, "contact": Contact}


def read_hints(path: Path) -> Hints:
    tables = read_toml(path)
    try:
        # [pin] for a single one means what [[pin]] does.
        return Hints.model_validate({name: [one] if isinstance(one, dict) else one for name, one in tables.items()})
    except ValidationError as error:
        raise InputError(f"{path}: {_explain(error)}") from None


def _explain(error: ValidationError) -> str:
    # A mistyped key also makes the right one missing, and is the more useful to hear of.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    table, *inside = fault["loc"]
    place = f"{table} number {int(inside[0]) + 1}: " if inside else ""
    key = str(inside[1] if len(inside) > 1 else table)
    if fault["type"] == "extra_forbidden":
        valid = _TABLES[str(table)].model_fields if inside else _TABLES
        return f"{place}unknown key {key!r}; the nearest is {difflib.get_close_matches(key.lower(), valid, 1, 0)[0]}"
    return f"{place}{key}: {fault['msg'].removeprefix('Value error, ').lower()}"
