"""The views stage: the subject from other sides."""

from .backend import ViewModel, require_model
from .stage import views

__all__ = ["ViewModel", "require_model", "views"]
