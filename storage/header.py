"""The attributes of an artifact's group: what it holds, where it came from, and how to tell that it is whole."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from ..schemas.errors import InputError
from .digests import digest_json

FORMAT = 1


class DamagedArtifactError(InputError, OSError):
    """The artifact is absent, or is not as it was written."""


class NewerFormatError(InputError):
    """A later rotorig wrote this, so it is neither read nor replaced."""


@dataclass(frozen=True)
class Provenance:
    stage: str = ""
    version: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    """The key of each artifact that went in, and the digest of each of the user's files."""
    seconds: float = 0.0
    made: str = field(default="", compare=False)
    """In ISO 8601, with the time zone. Writing sets it."""
    by_content: list[str] = field(default_factory=list)
    """The inputs whose keys do not count."""


@dataclass(frozen=True)
class ArrayInfo:
    name: str
    shape: tuple[int, ...]
    dtype: str
    dimensions: tuple[str, ...]
    """Empty where they have no names."""


@dataclass(frozen=True)
class Description:
    key: str
    kind: str
    provenance: Provenance
    size: int
    """In bytes, as stored."""
    arrays: tuple[ArrayInfo, ...]


@dataclass(frozen=True)
class Header:
    kind: str
    provenance: Provenance
    outline: Any
    arrays: tuple[ArrayInfo, ...]
    files: dict[str, list[int]]
    """The size and CRC-32C of every other file in the group."""
    stamps: dict[str, str]
    """What a shelf that guards its files called each at writing."""
    edition: str
    """Tells this writing from any other under the same key."""

    @property
    def content(self) -> str:
        """A digest of all the data, and of nothing in the provenance."""
        return digest_json([self.outline, self.files])

    def encode(self) -> bytes:
        found = json.loads(json.dumps(asdict(self)))  # as it will be read
        attributes = {"format": FORMAT, **found, "seal": digest_json(found)}
        return json.dumps({"zarr_format": 3, "node_type": "group", "attributes": attributes}).encode()

    @classmethod
    def decode(cls, content: bytes | None, where: str) -> "Header":
        if content is None:
            raise DamagedArtifactError(f"{where}: there is no such artifact")
        try:
            found = json.loads(content)["attributes"]
            require_format(found.pop("format"), where)
            if found.pop("seal") != digest_json(found):
                raise ValueError("broken seal")
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise DamagedArtifactError(f"{where}: is damaged, or is not an artifact of format {FORMAT}") from error
        arrays = (ArrayInfo(a["name"], tuple(a["shape"]), a["dtype"], tuple(a["dimensions"])) for a in found["arrays"])
        return cls(**found | {"provenance": Provenance(**found["provenance"]), "arrays": tuple(arrays)})


def require_format(found: int, where: str, newest: int = FORMAT) -> None:
    if found > newest:
        raise NewerFormatError(f"{where}: has format {found} and this rotorig knows {newest}; upgrade rotorig")
    if found < FORMAT:
        raise ValueError(f"format {found}")
