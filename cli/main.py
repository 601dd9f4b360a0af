"""The `rotorig` command."""

import sys
from importlib.metadata import version

from cyclopts import App, CycloptsError

from ..schemas.errors import InputError
from .console import say
from .demo import demo
from .retarget import retarget
from .run import run
from .settings import settings

app = App(
    name="rotorig",
    help="Makes a rigged 3D character perform the motion in a video.",
    version=lambda: version("rotorig"),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
for command in (run, retarget, demo, settings):
    app.command(command)


def main(arguments: list[str] | None = None) -> int:
    try:
        app(arguments, print_error=False, exit_on_error=False)
    except CycloptsError as error:
        say(f"error: {error}", sys.stderr)
        return 2
    except InputError as error:
        say(f"error: {error}", sys.stderr)
        return 1
    except KeyboardInterrupt:
        say("interrupted; the same command goes on from the last finished stage", sys.stderr)
        return 130
    return 0
