"""Child processes that answer messages, may be killed, and never outlive their parent.

They are plain subprocesses: `multiprocessing` would run a user's script again in each.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_HUNG_UP = (EOFError, BrokenPipeError, pickle.UnpicklingError)


class DiedError(Exception):
    """The child ended before it answered."""


class Child:
    def __init__(self, module: str, *briefing: object) -> None:
        """The module calls `serve` when it is run."""
        self.process = subprocess.Popen(
            # -P, so that a file in the current folder cannot stand in for a library.
            [sys.executable, "-P", "-m", module, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            # Ctrl-C is for the parent, which then stops in good order.
            process_group=0,
        )
        self._unsent = [briefing]

    def ask(self, *question: object) -> Any:
        assert self.process.stdin and self.process.stdout
        try:
            for message in (*self._unsent, question):
                pickle.dump(message, self.process.stdin, pickle.HIGHEST_PROTOCOL)
            self._unsent.clear()
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except _HUNG_UP:
            raise DiedError from None

    def stop(self) -> int:
        """Returns its exit status."""
        with suppress(OSError), self.process:
            pass
        return self.process.wait()


def serve(brief: Callable[..., Callable[..., object]]) -> NoReturn:
    """Be the child. `brief` takes the briefing, and returns what answers each question."""
    # Pages are many small objects and no cycles, which the default would search in vain.
    gc.set_threshold(50_000)
    questions, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    # Whatever a library prints must not land among the answers.
    os.dup2(2, 1)
    threading.Thread(target=_die_with, args=(int(sys.argv[1]),), daemon=True).start()
    with suppress(*_HUNG_UP):
        answer = brief(*pickle.load(questions))
        while True:
            pickle.dump(answer(*pickle.load(questions)), answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()
    os._exit(0)


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(0)
