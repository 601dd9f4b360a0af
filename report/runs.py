"""The page of a run."""

from html import escape

from ..schemas.run import Run
from ..storage import Workspace


def run_page(workspace: Workspace, run: Run) -> str:
    lines = (run.name, run.error or "", *run.doubts, *run.notes)
    return "<!doctype html><meta charset=utf-8>" + "".join(f"<p>{escape(line)}" for line in lines)
