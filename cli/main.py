"""The `rotorig` command."""

import atexit
import gc
import io
import sys
from importlib.metadata import version

from cyclopts import App, CycloptsError

from ..schemas.errors import InputError
from .batch import batch, serve
from .console import say
from .demo import demo
from .edit import edit
from .inspect import inspect
from .models import models
from .retarget import retarget
from .roles import roles
from .run import rerun, run
from .settings import settings
from .workspace import workspace_app

app = App(
    name="rotorig",
    help="Makes a rigged 3D character perform the motion in a video.",
    version=lambda: version("rotorig"),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
for command in (run, rerun, batch, serve, inspect, edit, retarget, roles, demo, models, settings, workspace_app):
    app.command(command)


def main(arguments: list[str] | None = None) -> int:
    atexit.register(gc.freeze)  # Python would search torch's and Prefect's objects for garbage, for most of a second.
    gc.set_threshold(*gc.get_threshold()[:2], 1000)  # It would also do so several times as they are imported.
    # Output that is redirected on Windows is in a code page, which lacks most letters of users' names.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return app(arguments, print_error=False, exit_on_error=False) or 0
    except CycloptsError as error:
        return _stop(error, f"error: {error}", 2)
    except InputError as error:
        return _stop(error, f"error: {error}", 1)
    except KeyboardInterrupt as error:
        return _stop(error, "interrupted; the finished stages are kept", 130)


def _stop(error: BaseException, cause: str, code: int) -> int:
    """The cause comes last: that is the line which other programs show."""
    for line in (*getattr(error, "__notes__", ()), cause):
        say(line, sys.stderr)
    return code
