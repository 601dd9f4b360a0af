"""Pages and pictures of artifacts."""

from .index import index_page
from .runs import compare_page, run_page

__all__ = ["compare_page", "index_page", "run_page"]
