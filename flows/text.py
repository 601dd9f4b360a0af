"""Users' names in lines for a terminal, a shell or Prefect."""

import os
import shlex

from ..schemas.errors import InputError


def plain(text: str) -> str:
    """Keeps a line break or a terminal's escape code in a user's name from acting as one."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def describe(error: Exception) -> str:
    return plain(str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}")


def command_line(*words: str) -> str:
    """One printable line for a POSIX shell."""
    return " ".join(shlex.quote(word) if word.isprintable() else _by_bytes(word) for word in words)


def _by_bytes(word: str) -> str:
    escaped = (
        chr(byte) if bytes([byte]).isalnum() or byte in b"/._-" else f"\\{byte:03o}" for byte in os.fsencode(word)
    )
    return f"$'{''.join(escaped)}'"
