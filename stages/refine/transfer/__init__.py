"""Motion2Motion: builds a character's motion from a source's and from patches of its own examples."""

from .carry import carry
from .enliven import enliven
from .figure import Figure
from .naming import choose_pairs, named_pairs

__all__ = ["Figure", "carry", "choose_pairs", "enliven", "named_pairs"]
