"""The whole tree, and its TOML form."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, Field

from .correspond import CorrespondSettings
from .decode import DecodeSettings
from .export import ExportSettings
from .fit import FitSettings
from .ingest import IngestSettings
from .refine import RefineSettings
from .replace import Replacements
from .report import ReportSettings
from .section import Section
from .segment import SegmentSettings
from .views import ViewsSettings


class Settings(Section):
    decode: DecodeSettings = Field(default={}, validate_default=True)
    segment: SegmentSettings = Field(default={}, validate_default=True)
    ingest: IngestSettings = Field(default={}, validate_default=True)
    views: ViewsSettings = Field(default={}, validate_default=True)
    correspond: CorrespondSettings = Field(default={}, validate_default=True)
    fit: FitSettings = Field(default={}, validate_default=True)
    refine: RefineSettings = Field(default={}, validate_default=True)
    export: ExportSettings = Field(default={}, validate_default=True)
    report: ReportSettings = Field(default={}, validate_default=True)
    replace: Replacements = Field(default={}, validate_default=True)
    """Your own function in place of any stage's, as "package.module:function" or "file.py:function"."""

    def to_toml(self) -> str:
        """Every key under its description. TOML has no null, so a key that is not set is commented out."""
        return "\n".join(_toml_lines(self, ())).strip() + "\n"


def _toml_lines(section: BaseModel, path: tuple[str, ...]) -> Iterator[str]:
    values, tables = section.model_dump(mode="json"), []
    for name, field in type(section).model_fields.items():
        comments = [f"# {line}".rstrip() for line in (field.description or "").splitlines()]
        if isinstance(part := getattr(section, name), BaseModel):
            tables += ["", *comments, f"[{'.'.join((*path, name))}]", *_toml_lines(part, (*path, name))]
        else:
            yield from comments
            yield f"# {name} = (not set)" if part is None else f"{name} = {_toml_value(values[name])}"
    yield from tables


def _toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml_value(key)} = {_toml_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
