"""Bone pairs in the JSON of Motion2Motion's authors: {"mapping": [{"source": ..., "target": ...}]}."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ..schemas.errors import InputError
from ..schemas.pairs import Pair

MAX_BYTES = 5_000_000


def read_pairs(path: Path) -> tuple[Pair, ...]:
    """Other keys, such as the authors' source_name and root_joint, are left alone."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
        if len(raw) > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES // 10**6} MB")
        if not raw.strip():
            raise ValueError("it is empty")
        return _pairs(json.loads(raw, object_pairs_hook=_without_repeats))
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: the file is not UTF-8 text; save it as UTF-8") from error
    except json.JSONDecodeError as error:
        found = error.doc[error.pos : error.pos + 20].partition("\n")[0]
        rule = "it needs straight double quotes, and allows no comment, code fence or comma after a last item"
        raise InputError(f"{path}: not valid JSON at line {error.lineno}, {found!r}; {rule}") from error
    except RecursionError as error:
        raise InputError(f"{path}: not valid JSON: it is nested too deeply") from error
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def pairs_json(pairs: Iterable[Pair]) -> bytes:
    """One pair a line, for editing."""
    lines = ",\n".join(f"  {json.dumps(asdict(pair), ensure_ascii=False)}" for pair in pairs)
    return f'{{"mapping": [\n{lines}\n]}}\n'.encode(errors="backslashreplace")


def _pairs(content: Any) -> tuple[Pair, ...]:
    entries, sources = _value(content, "mapping", list, "the file"), {}
    for number, entry in enumerate(entries, 1):
        source, target = (_value(entry, key, str, f"pair {number}") for key in ("source", "target"))
        if sources.setdefault(target, source) != source:
            raise ValueError(f"pair {number}: the target {target!r} already has the source {sources[target]!r}")
    if not sources:
        raise ValueError("its mapping is empty; leave the file out to have the pairs found")
    return tuple(Pair(source, target) for target, source in sources.items())


def _value(holder: Any, key: str, kind: type, where: str) -> Any:
    if not isinstance(holder, dict) or key not in holder:
        lowered = {name.lower(): name for name in holder} if isinstance(holder, dict) else {}
        near = [f"; is {lowered[name]!r} meant to be that?" for name in get_close_matches(key, lowered, n=1)]
        raise ValueError(f'{where} must be an object with the key "{key}"{"".join(near)}')
    if not isinstance(holder[key], kind):
        raise ValueError(f'in {where}, "{key}" must be {"a list" if kind is list else "a name in quotes"}')
    return holder[key]


def _without_repeats(items: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in items:
        if found.setdefault(key, value) != value:
            raise ValueError(f"the key {key!r} stands twice in one object")
    return found
