"""Options that several commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..schemas.settings import Settings, load_settings

SEVERAL = Parameter(consume_multiple=True, negative=(), show_default=False)


@Parameter(name="*", group="Settings")
@dataclass(frozen=True, kw_only=True)
class SettingsOptions:
    preset: str | None = None
    """A named set of settings to start from."""
    settings: Path | None = None
    """A TOML file that overrides the preset; `rotorig settings` prints one."""
    set: Annotated[tuple[str, ...], SEVERAL] = ()
    """One or more stage.key=value that override the file. May be repeated."""

    def load(self, *more: str, base: Settings | None = None) -> Settings:
        return load_settings(self.settings, [*self.set, *more], self.preset, base)

    def files(self) -> list[Path]:
        return [self.settings] if self.settings else []


DEFAULTS = SettingsOptions()
