"""One use of a stage: what goes into it, and the making of its artifact. Nothing here knows of Prefect."""

import ctypes
import errno
import gc
import hashlib
import platform
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from inspect import signature
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ..schemas.errors import InputError
from ..schemas.settings.section import Section
from ..storage import Provenance, Workspace
from .replacements import Replacement
from .sources import Source
from .table import Stage

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_LONG_SECONDS = 20


@dataclass(frozen=True)
class Made:
    """The artifact of an earlier step, or one field of it."""

    step: str
    kind: str
    field: str | None = None

    def part(self, field: str) -> "Made":
        return replace(self, field=field)

    def read(self, workspace: Workspace, keys: Mapping[str, str]) -> Any:
        key, kind = keys[self.step], artifact_type(self.kind)
        return workspace.read_field(key, kind, self.field) if self.field else workspace.read(key, kind)


@dataclass(frozen=True)
class Given:
    """A small value, such as the hints that were read from a file."""

    role: str
    value: Any
    text: bytes
    """All about it that counts."""


@dataclass(frozen=True)
class Fact:
    """A truth value among the attributes of an artifact."""

    made: Made
    attribute: str


Argument = Made | Source | Given | None


@dataclass(frozen=True)
class Step:
    """A graph may use a stage several times, under different names."""

    name: str
    stage: Stage
    arguments: tuple[Argument, ...]
    settings: Section | None = None
    about: Path | None = None
    """The user's file that an InputError of this step is about."""
    replacement: Replacement | None = None
    model: str | None = None
    """The stamp of a model that is given as a folder."""
    shortcuts: Mapping[str, Made] = field(default_factory=dict)
    """Arguments by name that the stage makes itself if they are not there. So they are no part of its key."""
    by_content: Mapping[str, Made] = field(default_factory=dict)
    """Arguments by name of which only the content is part of its key, and not what they were made from."""
    unless: tuple[Fact, ...] = ()
    """The step is left out if all these hold."""

    @property
    def sources(self) -> list[Source]:
        return [argument for argument in self.arguments if isinstance(argument, Source)]

    @property
    def follows(self) -> list[str]:
        arguments = (*self.arguments, *self.by_content.values())
        return list(dict.fromkeys(argument.step for argument in arguments if isinstance(argument, Made)))

    def is_needed(self, workspace: Workspace, keys: Mapping[str, str]) -> bool | None:
        """None while that depends on a step that `keys` lack."""
        known = [fact for fact in self.unless if fact.made.step in keys]
        if not self.unless or not all(getattr(fact.made.read(workspace, keys), fact.attribute) for fact in known):
            return True
        return False if len(known) == len(self.unless) else None

    def recipe(self, keys: Mapping[str, str], by_stamps: bool = False) -> Provenance:
        """From the keys of the steps that it follows. With `by_stamps` no file is read, and it makes no key."""
        inputs = {step: keys[step] for step in self.follows}
        inputs |= {f"the {source.role}": source.stamp if by_stamps else source.digest for source in self.sources}
        given = (argument for argument in self.arguments if isinstance(argument, Given))
        inputs |= {f"the {value.role}": hashlib.sha256(value.text).hexdigest() for value in given}
        code = {"the replacement": self.replacement and self.replacement.digest, "the model": self.model}
        inputs |= {role: digest for role, digest in code.items() if digest}
        settings = self.settings.model_dump(mode="json") if self.settings else {}
        by_content = [made.step for made in self.by_content.values()]
        return Provenance(self.stage.name, self.stage.version, settings, inputs, by_content=by_content)

    def make(self, workspace: Workspace, keys: Mapping[str, str], key: str, forced: bool) -> None:
        try:
            start = time.perf_counter()
            named = {**self.shortcuts, **self.by_content}
            named = {name: made.read(workspace, keys) for name, made in named.items() if made.step in keys}
            artifact = self.call([fetch(argument, workspace, keys) for argument in self.arguments], **named)
            recipe = replace(self.recipe(keys), seconds=time.perf_counter() - start)
            workspace.write(key, artifact, recipe, replace=forced)
            del artifact, named
            if time.perf_counter() - start > _LONG_SECONDS:
                _hand_back_memory()
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise
            place = error.filename or "the workspace or the temporary folder"
            raise InputError(f"{place}: no room for what {self.name} makes ({error.strerror})") from error

    def own_function(self) -> Callable[..., Any]:
        return resolve_name(f"rotorig.stages.{self.stage.function}")

    def call(self, arguments: list[Any], **keywords: Any) -> Any:
        function = self.replacement.load() if self.replacement else self.own_function()
        arguments = [*arguments, *([self.settings] if self.settings else [])]
        if self.replacement:
            try:
                signature(function).bind(*arguments)
            except TypeError as error:
                # It may leave out the arguments that it has no use for, if it names the others as the stage does.
                named = dict(zip(signature(self.own_function()).parameters, arguments, strict=False))
                if not (taken := signature(function).parameters).keys() <= named.keys():
                    wanted = f"{self.replacement.function} must take ({', '.join(named)})"
                    raise InputError(f"{self.replacement.module}: {wanted}") from error
                arguments = [named[name] for name in taken]
        try:
            artifact = function(*arguments, **keywords)
        except InputError as error:
            # A stage that gets only artifacts cannot name the file itself.
            if self.about is None or str(self.about) in str(error):
                raise
            raise InputError(f"{self.about}: {error}") from error
        finally:
            for source in self.sources:
                source.require_unchanged()
        if self.replacement and type(artifact) is not (kind := artifact_type(self.stage.makes)):
            wrong = f"{self.replacement.function} returned {type(artifact).__name__}"
            raise InputError(f"{self.replacement.module}: {wrong}; {self.name} makes {kind.__module__}.{kind.__name__}")
        return artifact


def _hand_back_memory() -> None:
    """glibc keeps what each thread has freed for that thread, so a long video's steps would add up."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def artifact_type(kind: str) -> type:
    return resolve_name(f"rotorig.schemas.{kind}")


def fetch(argument: Argument, workspace: Workspace, keys: Mapping[str, str]) -> Any:
    if isinstance(argument, Made):
        return argument.read(workspace, keys)
    return argument.path if isinstance(argument, Source) else argument and argument.value
