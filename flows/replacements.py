"""A user's function in place of a stage's, as package.module:function or file.py:function."""

import hashlib
import importlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from ..schemas.errors import InputError
from ..schemas.settings import Settings
from .sources import reading

_imported: dict[str, str] = {}
"""The digest of each module's source when it was last imported."""


@dataclass(frozen=True)
class Replacement:
    module: str
    function: str
    digest: str
    """Of the module's source, and not of what that imports."""
    source: bytes | None = None
    """Of one that is named by its file. It travels with the step, so a cluster's workers need no copy."""

    @classmethod
    def find(cls, path: str) -> "Replacement":
        """Does not import it: a stage that is cached never needs that."""
        module, _, function = path.rpartition(":")
        with reading(Path(module)):
            sources = [file.read_bytes() for file in ([Path(module)] if _is_file(module) else _source_files(module))]
        digest = hashlib.sha256(repr([function, sources]).encode()).hexdigest()
        return cls(module, function, digest, sources[0] if _is_file(module) else None)

    def load(self) -> Callable[..., Any]:
        try:
            module = self._import() if self.source is None else _run(self.module, self.source)
        except (ImportError, SyntaxError) as error:
            raise InputError(f"{self.module}: cannot be imported ({error})") from error
        if not callable(function := getattr(module, self.function, None)):
            raise InputError(f"{self.module}: it has no function {self.function!r}")
        return function

    def _import(self) -> ModuleType:
        module, name = importlib.import_module(self.module), f"{self.module}:{self.function}"
        if _imported.setdefault(name, self.digest) != self.digest and self.module != "__main__":
            module, _imported[name] = importlib.reload(module), self.digest  # edited while a notebook ran
        return module


def anchored(settings: Settings) -> Settings:
    """With the replacements' files by their absolute paths, for a run that goes on in another folder."""
    parts = {stage: path.rpartition(":") for stage, path in settings.replace if path}
    files = {stage: f"{Path(file).absolute()}:{name}" for stage, (file, _, name) in parts.items() if _is_file(file)}
    return settings.model_copy(update={"replace": settings.replace.model_copy(update=files)})


def _is_file(module: str) -> bool:
    return module.endswith(".py")


def _source_files(module: str) -> list[Path]:
    try:
        origin = getattr(sys.modules.get(module), "__file__", None) or getattr(find_spec(module), "origin", None)
    except (ImportError, ValueError):
        origin = None
    if origin is None:
        raise InputError(f"{module}: no module of this name is installed; name a file as FILE.py:FUNCTION")
    file = Path(origin)
    return sorted(file.parent.rglob("*.py")) if file.name == "__init__.py" else [file]


@cache  # What the module loads stays loaded over a batch.
def _run(file: str, source: bytes) -> ModuleType:
    module = ModuleType(f"rotorig_replacement_{hashlib.sha256(source).hexdigest()[:12]}")
    module.__file__, sys.modules[module.__name__] = file, module
    exec(compile(source, file, "exec"), vars(module))
    return module
