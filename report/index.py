"""A batch's index."""

from collections.abc import Sequence
from html import escape
from urllib.parse import quote

from ..schemas.run import Run


def index_page(rows: Sequence[tuple[Run, str | None]]) -> str:
    """Each run comes with the path of its page from the index's folder, or None."""
    links = (f'<p><a href="{quote(page or "")}">{escape(run.name)}</a>' for run, page in rows)
    return "<!doctype html><meta charset=utf-8>" + "".join(links)
