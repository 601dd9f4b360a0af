"""Settings of the views stage."""

from .section import Section


class ViewsSettings(Section):
    diffusion: bool = False
    """Whether a diffusion model imagines the subject from other sides."""
