"""A run's figures and preview as artifacts in Prefect's UI."""

import base64
import io
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from prefect.artifacts import create_image_artifact, create_table_artifact

from .results import Result
from .text import plain

STRIP_FRAMES, STRIP_WIDTH = 3, 720


def publish_run(result: Result) -> None:
    if not _has_ui():
        return
    run = result.run
    figures = [("confidence", run.confidence), ("output", result.output), ("page", result.page)]
    figures += [("note", line) for line in run.notes] + [("warning", line) for line in run.doubts]
    figures += [(stage.name, "cached" if stage.cached else f"{stage.seconds:.1f} s") for stage in run.stages]
    publish_table("figures", ({"figure": name, "value": value} for name, value in figures if value is not None))
    if result.preview:
        create_image_artifact(_strip(result.preview), key="preview", description="Footage, fit and character")


def publish_table(key: str, rows: Iterable[Mapping[str, Any]]) -> None:
    """A table and not Markdown, in which users' names would be markup."""
    if _has_ui():
        create_table_artifact([{column: _cell(value) for column, value in row.items()} for row in rows], key=key)


def _has_ui() -> bool:
    """The server that a run starts for itself has none."""
    return bool(os.environ.get("PREFECT_API_URL"))


def _cell(value: Any) -> str:
    return "" if value is None else f"{value:.2f}" if isinstance(value, float) else plain(str(value))


def _strip(preview: Path) -> str:
    """A few frames, one above the other, inside their URL: the browser may be on another machine."""
    with av.open(io.BytesIO(preview.read_bytes()), "r") as container:
        stream = container.streams.video[0]
        chosen = set(np.linspace(0, max(stream.frames - 1, 0), STRIP_FRAMES).round())
        size: dict[str, Any] = {"width": STRIP_WIDTH, "height": max(1, STRIP_WIDTH * stream.height // stream.width)}
        frames = enumerate(container.decode(stream))
        pictures = [frame.to_ndarray(format="bgr24", **size) for number, frame in frames if number in chosen]
    jpeg = cv2.imencode(".jpg", np.vstack(pictures), [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"
