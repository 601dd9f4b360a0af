"""The whole tree, and its TOML form."""

import json
from collections.abc import Container, Iterator, Mapping
from copy import deepcopy
from typing import Any, Self

from pydantic import BaseModel, Field, model_validator

from .correspond import CorrespondSettings
from .decode import DecodeSettings
from .export import ExportSettings
from .finish import FinishSettings
from .fit import FitSettings
from .ingest import IngestSettings
from .landmarks import LandmarksSettings
from .refine import RefineSettings
from .replace import Replacements
from .report import ReportSettings
from .retired import RETIRED
from .section import Section
from .segment import SegmentSettings
from .views import ViewsSettings


class Settings(Section):
    decode: DecodeSettings = Field(default={}, validate_default=True)
    segment: SegmentSettings = Field(default={}, validate_default=True)
    ingest: IngestSettings = Field(default={}, validate_default=True)
    views: ViewsSettings = Field(default={}, validate_default=True)
    landmarks: LandmarksSettings = Field(default={}, validate_default=True)
    correspond: CorrespondSettings = Field(default={}, validate_default=True)
    fit: FitSettings = Field(default={}, validate_default=True)
    refine: RefineSettings = Field(default={}, validate_default=True)
    finish: FinishSettings = Field(default={}, validate_default=True)
    export: ExportSettings = Field(default={}, validate_default=True)
    report: ReportSettings = Field(default={}, validate_default=True)
    replace: Replacements = Field(default={}, validate_default=True)
    """Your own function in place of any stage's, as "package.module:function" or "file.py:function"."""

    _preset: str = "default"
    _notes: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _follow_renames(cls, given: Any) -> Any:
        """For a tree that does not come through `override`, such as a prefect.yaml's."""
        if not isinstance(given, dict):
            return given
        tree = deepcopy(given)
        for old, new in RETIRED.items():
            (*sections, name), (today, _, key), part = old.split("."), (new or "").partition("."), tree
            for section in sections:
                part = part.get(section) if isinstance(part, dict) else None
            if isinstance(part, dict) and name in part:
                value = part.pop(name)
                if new:
                    tree[today] = {key: value} | dict(tree.get(today, {}))
        return tree

    @property
    def preset(self) -> str:
        return self._preset

    @property
    def notes(self) -> tuple[str, ...]:
        """What the user should know of how an earlier release's settings were read."""
        return self._notes

    def finishing(self) -> FinishSettings:
        """The finish section, with what it takes from the others by default."""
        plant = self.refine.plant_feet if self.finish.plant_feet is None else self.finish.plant_feet
        return self.finish.model_copy(update={"plant_feet": plant})

    def noting(self, *lines: str) -> Self:
        noted = self.model_copy()
        noted._notes = tuple(dict.fromkeys((*self._notes, *lines)))
        return noted

    def on_preset(self, name: str) -> Self:
        """The same values, as those of that preset: none of them counts as chosen."""
        tree = _unchosen(self)
        tree._preset = name
        return tree

    def flat(self) -> dict[str, Any]:
        """Every value as JSON, under its dotted key."""
        return dict(_values(self, only_chosen=False))

    def chosen(self) -> dict[str, Any]:
        """Those that the user gave. All others come from the preset and the defaults, and change with a release."""
        return dict(_values(self, only_chosen=True))

    def to_toml(self) -> str:
        """Every key under its description. Defaults are commented out, so that the file does not hold them fast."""
        defaults = Settings().flat()
        live = self.chosen().keys() | {key for key, value in self.flat().items() if value != defaults[key]}
        return "\n".join(_toml_lines(self, (), live)).strip() + "\n"


def flatten(layer: Mapping[str, Any], keys: Container[str], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested keys as dotted ones. A table under one of `keys` is a value."""
    for name, value in layer.items():
        if isinstance(value, Mapping) and prefix + name not in keys:
            yield from flatten(value, keys, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _values(section: BaseModel, only_chosen: bool, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in section.model_dump(mode="json", exclude_unset=only_chosen).items():
        if isinstance(part := getattr(section, name), BaseModel):
            yield from _values(part, only_chosen, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _unchosen(section: BaseModel) -> Any:
    parts = {name: _unchosen(part) if isinstance(part, BaseModel) else part for name, part in section}
    return section.model_construct(_fields_set=set(), **parts)


def _toml_lines(section: BaseModel, path: tuple[str, ...], live: set[str]) -> Iterator[str]:
    values, tables = section.model_dump(mode="json"), []
    for name, field in type(section).model_fields.items():
        key = ".".join((*path, name))
        comments = [f"## {line}".rstrip() for line in (field.description or "").splitlines()]
        if isinstance(part := getattr(section, name), BaseModel):
            tables += ["", *comments, f"[{key}]", *_toml_lines(part, (*path, name), live)]
        else:
            line = f"{name} = {_toml_value('none' if part is None else values[name])}"  # TOML has no null.
            yield from comments
            yield line if key in live else f"# {line}"
    yield from tables


def _toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml_value(key)} = {_toml_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
