"""Builds the tree from a preset, a TOML file and KEY=VALUE assignments, each overriding the one before."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import reduce
from operator import getitem
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError

from ..errors import InputError
from .migration import choices_in, is_whole_tree
from .presets import PRESETS
from .retired import RETIRED, on_todays_preset
from .tree import Settings, flatten

Tree = TypeVar("Tree", bound=BaseModel)


def load_settings(
    file: Path | str | None = None,
    assignments: Iterable[str] = (),
    preset: str | None = None,
    base: Settings | None = None,
) -> Settings:
    """`base` stands in for the defaults. A preset undoes whatever another preset may have changed in it."""
    base, layers = base or Settings(), []
    if preset is not None:
        base = _on_preset(base, preset, undone={key for values in PRESETS.values() for key, _ in flatten(values, ())})
    if file is not None:
        base = _with_file(base, Path(file))
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set: {assignment!r} is not of the form stage.key=value")
        layers.append(("--set", {key.strip(): text.strip()}))
    return override(base, layers)


def override(defaults: Settings, layers: Iterable[tuple[str, Mapping[str, Any]]]) -> Settings:
    """Each layer is the name of its origin and its values, under nested or dotted keys. They count as chosen."""
    kinds, values, origins, notes = dict(_leaves(defaults)), defaults.model_dump(), {}, []
    for origin, layer in layers:
        given = set()
        for key, value in flatten(layer, kinds | RETIRED):
            if (today := RETIRED.get(key, key)) is None:
                notes.append(f"{origin}: {key} is no longer a setting, and is left out")
                continue
            key = today
            if key not in kinds:
                raise InputError(f"{origin}: {_explain_unknown(key, kinds)}")
            if key in given:  # TOML takes "fit.seed" in quotes for another key than seed under [fit].
                raise InputError(f"{origin}: {key} is given twice")
            given.add(key)
            value = _parse(value, kinds[key]) if isinstance(value, str) else value
            items = value if isinstance(value, list | tuple) else [value]
            if bool not in kinds[key] and any(isinstance(item, bool) for item in items):  # pydantic would read 0 or 1
                raise InputError(f"{origin}: {key} is not a matter of true or false")
            *sections, name = key.split(".")
            reduce(getitem, sections, values)[name] = value
            origins[key] = origin
    try:
        checked = type(defaults).model_validate(values)
    except ValidationError as error:
        raise InputError(_explain_invalid(error, origins, values)) from None
    return _taking(defaults, checked, origins.keys()).noting(*notes)


def _taking(section: Tree, checked: Tree, keys: Collection[str]) -> Tree:
    """A copy with these keys' values. Pydantic remembers which fields a copy was given: those are the chosen ones."""
    update = {}
    for name, part in section:
        if inner := [key.removeprefix(f"{name}.") for key in keys if key.startswith(f"{name}.")]:
            update[name] = _taking(part, getattr(checked, name), inner)
        elif name in keys:
            update[name] = getattr(checked, name)
    return section.model_copy(update=update)


def _on_preset(base: Settings, preset: str, undone: Collection[str]) -> Settings:
    """Keeps what was chosen in `base`, but for the keys that are `undone`."""
    if preset not in PRESETS:
        raise InputError(f"unknown preset {preset!r}; the presets are: {', '.join(PRESETS)}")
    start = override(Settings(), [(f"preset {preset}", PRESETS[preset])]).on_preset(preset)
    kept = {key: value for key, value in base.chosen().items() if key not in undone}
    return override(start, [("settings", kept)]).noting(*base.notes)


def _with_file(base: Settings, file: Path) -> Settings:
    table = read_toml(file)
    values = dict(flatten(table, base.flat()))
    if not is_whole_tree(values):
        return override(base, [(str(file), table)])
    preset, chosen = on_todays_preset(*choices_in(values))
    tree = override(_on_preset(base, preset, undone=values), [(str(file), chosen)])
    now = tree.flat()
    stale = [f"{key}={now[key]}" for key, value in values.items() if key not in chosen and now.get(key, value) != value]
    note = f"{file}: it lists an earlier release's defaults, which give way to today's: {' '.join(stale)}"
    return tree.noting(note) if stale else tree


def read_toml(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: the file is not UTF-8 text; save it as UTF-8") from error
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        # Quoted, the line shows what an editor hides, such as a space that does not break.
        place = re.search(r"\(at line (\d+)", str(error))
        line = ": " + repr(text.split("\n")[int(place[1]) - 1][:80]) if place else ""
        raise InputError(f"{path}: not valid TOML: {error}{line}") from error


def _leaves(section: BaseModel, prefix: str = "") -> Iterator[tuple[str, set[Any]]]:
    """Each dotted key, with the types that it takes."""
    for name, field in type(section).model_fields.items():
        if isinstance(part := getattr(section, name), BaseModel):
            yield from _leaves(part, f"{prefix}{name}.")
        else:
            hint = field.annotation
            options = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
            yield prefix + name, {get_origin(option) or option for option in options}


def _parse(text: str, kinds: set[Any]) -> Any:
    """Reads `none` and lists, with or without brackets. Pydantic reads numbers and truth values."""
    if NoneType in kinds and text.lower() == "none":
        return None
    if not kinds & {tuple, list, dict}:
        return text
    try:
        return tomllib.loads(f"value = {text if text.startswith(('[', '{')) else f'[{text}]'}")["value"]
    except (ValueError, RecursionError):
        return [item.strip() for item in text.strip("[]()").split(",")]


def _explain_unknown(key: str, keys: Iterable[str]) -> str:
    if inside := [known for known in keys if known.startswith(f"{key}.")]:
        return f"{key} is a section; set one of its keys, such as {inside[0]}"

    def likeness(known: str) -> float:
        """The last part also counts alone, for a key that is right but in the wrong section."""
        pairs = [(key, known), (key.rpartition(".")[2], known.rpartition(".")[2])]
        return sum(difflib.SequenceMatcher(None, typed.lower(), valid).ratio() for typed, valid in pairs)

    return f"unknown setting {key!r}; the nearest is {max(keys, key=likeness)}"


def _explain_invalid(error: ValidationError, origins: Mapping[str, str], values: dict[str, Any]) -> str:
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    cause = "too few values" if fault["type"] == "missing" else fault["msg"].removeprefix("Value error, ")
    cause = cause[0].lower() + cause[1:]
    for key, origin in origins.items():
        if f"{place}.".startswith(f"{key}."):
            return f"{origin}: {key} cannot be {reduce(getitem, key.split('.'), values)!r}: {cause}"
    # A rule that spans several keys of a section.
    suspects = dict.fromkeys(origin for key, origin in origins.items() if key.startswith(place))
    return f"{' and '.join(suspects) or 'settings'}: {place}: {cause}"
