"""Settings of the page that shows a run."""

from .section import Section


class ReportSettings(Section):
    page: bool = True
    """Also write NAME.report.html beside the output."""
