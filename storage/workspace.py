"""A folder of artifacts, each under the key of what went into it."""

from dataclasses import dataclass
from pathlib import Path

from .artifact import FORMAT, Artifact, Provenance, is_whole, load, read_header, save
from .digests import digest_json


@dataclass(frozen=True)
class Workspace:
    folder: Path

    def key(self, recipe: Provenance) -> str:
        """Names the artifact that `recipe` makes, as STAGE-DIGEST.

        An input artifact counts by its content as well as its key: one that was rebuilt and came out otherwise is
        never mixed with what was made from the old one.
        """
        paths = {name: self.path(key) for name, key in recipe.inputs.items()}
        contents = {name: read_header(path).content for name, path in paths.items() if path.is_dir()}
        digest = digest_json([FORMAT, recipe.stage, recipe.version, recipe.settings, recipe.inputs, contents])
        return f"{recipe.stage}-{digest[:20]}"

    def path(self, key: str) -> Path:
        return self.folder / "artifacts" / f"{key}.zarr"

    def has(self, key: str) -> bool:
        """False for a damaged artifact too."""
        return is_whole(self.path(key))

    def write(self, key: str, artifact: object, provenance: Provenance) -> None:
        """Where two runs make one artifact, the first to finish wins."""
        save(self.path(key), artifact, provenance, replace=False)

    def read(self, key: str, kind: type[Artifact]) -> Artifact:
        return load(self.path(key), kind)

    def provenance(self, key: str) -> Provenance:
        return read_header(self.path(key)).provenance
