"""A `Worker`'s own process. It ends when its standard input closes, and so never outlives the batch.

It reads pickled calls. It answers each with reports of progress, as tuples, and then with an error or None.
"""

import os
import pickle
import threading
from contextlib import suppress
from queue import SimpleQueue

from ..schemas.errors import InputError
from ..schemas.progress import listener
from .text import describe


def work() -> None:
    calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What a stage prints must not get among the answers.
    waiting: SimpleQueue[bytes] = SimpleQueue()

    def receive() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                waiting.put(pickle.load(calls))
        os._exit(0)

    def answer(message: object) -> None:
        answers.write(pickle.dumps(message))
        answers.flush()

    threading.Thread(target=receive, daemon=True).start()
    listener.set(lambda *progress: answer(progress))
    while True:
        try:
            pickle.loads(waiting.get())()
        except Exception as error:
            answer(error if isinstance(error, InputError) else InputError(describe(error)))
        else:
            answer(None)


if __name__ == "__main__":
    work()
