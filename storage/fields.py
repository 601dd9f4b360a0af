"""Splits a dataclass into Zarr arrays and a JSON outline that holds all else, and joins them again.

There, an array is {"array": its path}, a dataclass {"fields": ...}, a dict {"entries": ...} and a tuple a list.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

_hints = cache(get_type_hints)


@dataclass(frozen=True)
class NamedArray:
    values: np.ndarray
    dimensions: list[str] | None


def split(value: Any, hint: Any, arrays: dict[str, NamedArray], path: str = "") -> Any:
    """Returns the outline of `value`, and adds its arrays to `arrays`."""
    hint = _without_none(hint)

    def part(item: Any, item_hint: Any, name: str | int) -> Any:
        return split(item, item_hint, arrays, f"{path}/{name}".lstrip("/"))

    if isinstance(value, np.ndarray):
        names = getattr(hint, "dim_str", "").split()
        arrays[path] = NamedArray(value, names if names and len(names) == value.ndim else None)
        return {"array": path}
    if is_dataclass(value):
        hints = _hints(type(value))
        return {"fields": {f.name: part(getattr(value, f.name), hints[f.name], f.name) for f in fields(value)}}
    if isinstance(value, Mapping):
        # Paths are numbered, as a name may be a user's text.
        return {"entries": [[k, part(v, _item_hint(hint, 1), i)] for i, (k, v) in enumerate(value.items())]}
    if isinstance(value, tuple | list):
        return [part(item, _item_hint(hint, i), i) for i, item in enumerate(value)]
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"{path}: an artifact cannot hold a {type(value).__name__}")


def join(outline: Any, hint: Any, read_array: Callable[[str], np.ndarray]) -> Any:
    hint = _without_none(hint)
    match outline:
        case {"array": path}:
            return read_array(path)
        case {"fields": parts}:
            hints = _hints(hint)
            return hint(**{name: join(part, hints.get(name), read_array) for name, part in parts.items()})
        case {"entries": entries}:
            return {name: join(part, _item_hint(hint, 1), read_array) for name, part in entries}
        case list():
            return tuple(join(part, _item_hint(hint, i), read_array) for i, part in enumerate(outline))
        case _:
            return outline


def _without_none(hint: Any) -> Any:
    if get_origin(hint) in (Union, UnionType):
        return next(option for option in get_args(hint) if option is not NoneType)
    return hint


def _item_hint(hint: Any, index: int) -> Any:
    options = [option for option in get_args(hint) if option is not Ellipsis]
    return options[min(index, len(options) - 1)] if options else None
