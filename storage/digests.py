"""Names for content."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def digest_json(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_files(folder: Path, files: Iterable[Path]) -> str:
    """Covers the files' bytes and their names within `folder`, but not where the folder lies."""
    return digest_json({path.relative_to(folder).as_posix(): digest_file(path) for path in files})
