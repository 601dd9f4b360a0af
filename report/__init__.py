"""Pages and pictures of artifacts."""

from .index import index_page
from .runs import run_page

__all__ = ["index_page", "run_page"]
