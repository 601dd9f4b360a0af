from itertools import count

from rotorig.cli.console import Lines, show_progress
from rotorig.flows.results import stage_listener
from rotorig.schemas.progress import listener
from rotorig.schemas.run import StageRun


def test_a_log_gets_sparse_lines(capsys):
    lines = Lines(seconds=40, clock=count().__next__)
    for done in range(101):
        lines.advance("Fitting", done, 100)
    lines.end_stage(StageRun("fit", "key", 12.34, cached=False))
    assert capsys.readouterr().err.splitlines() == ["  Fitting: 39/100", "  Fitting: 79/100", "fit         12.3 s"]


def test_a_terminal_gets_bars_whose_labels_stay_text(capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TTY_INTERACTIVE", "1")
    monkeypatch.setenv("TERM", "xterm")
    with show_progress():
        listener.get()("[/bold] Fitting", 1, 4)
        stage_listener.get()(StageRun("fit", "key", 0, cached=True))
    shown = capsys.readouterr().err
    assert "[/bold] Fitting" in shown
    assert "fit         cached" in shown
