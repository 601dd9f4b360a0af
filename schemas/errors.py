"""The one error that users see without a traceback."""


class InputError(Exception):
    """A file or setting cannot be used. The message is one line that names it and the cause."""
