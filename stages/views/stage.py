"""Gathers the user's own views and the generated ones."""

from collections.abc import Sequence
from typing import cast

from ...formats.views import ViewEntry
from ...schemas.footage import Footage, Masks
from ...schemas.settings.views import ViewsSettings
from ...schemas.views import Views
from .backend import require_model
from .given import given_view


def views(
    footage: Footage,
    masks: Masks,
    entries: Sequence[ViewEntry],
    *rest: *tuple[*tuple[Footage | Masks, ...], ViewsSettings],
) -> Views:
    """After `entries` come the footage and the masks of each entry's video in turn, and last the settings."""
    filmed, settings = rest[:-1], rest[-1]
    model = require_model(settings)
    parts = [
        given_view(footage, entry, cast(Footage, other), cast(Masks, subject))
        for entry, other, subject in zip(entries, filmed[::2], filmed[1::2], strict=True)
    ]
    if model is not None:
        from .generated import generated_views  # Late, as its imports are slow.

        parts.append(generated_views(footage, masks, model, settings))
    return Views(tuple(v for part in parts for v in part.views), tuple(n for part in parts for n in part.notes))
