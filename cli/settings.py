"""rotorig settings"""

import sys

from .options import DEFAULTS, SettingsOptions


def settings(*, options: SettingsOptions = DEFAULTS) -> None:
    """Print every setting with its description, as a TOML file for --settings."""
    sys.stdout.buffer.write(options.load().to_toml().encode(errors="replace"))  # TOML is UTF-8 in any locale.
