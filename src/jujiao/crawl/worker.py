"""A parse worker's process: captures come on standard input, and digests go back."""

import gc
import os
import pickle
import resource
import signal
import sys
import threading
import time
from contextlib import suppress

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import Capture
from jujiao.crawl.digests import Parsed, Recipe, Role


def main() -> None:
    # A page's tree is many small objects and no cycles, which the default would search in vain.
    gc.set_threshold(50_000)
    jobs, results = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    # Whatever a library prints must not land among the results.
    os.dup2(2, 1)
    threading.Thread(target=_die_with, args=(int(sys.argv[1]),), daemon=True).start()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # A lower limit is in force already.
        resource.setrlimit(resource.RLIMIT_DATA, (limits.PARSE_BYTES, limits.PARSE_BYTES))
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        recipe, seconds = pickle.load(jobs)
        while True:
            captures, role = pickle.load(jobs)
            parsed = []
            for capture in captures:
                # With no handler the alarm ends the process, even in the middle of native code.
                signal.setitimer(signal.ITIMER_REAL, seconds)
                parsed.append(_parse(recipe, capture, role))
            signal.setitimer(signal.ITIMER_REAL, 0)
            pickle.dump(parsed, results, pickle.HIGHEST_PROTOCOL)
            results.flush()
    os._exit(0)


def _parse(recipe: Recipe, capture: Capture, role: Role) -> Parsed:
    try:
        return recipe.parse(capture, role)
    except MemoryError:
        return Parsed.failure(capture.url, PageError(Cause.TOO_COMPLEX, "memory"))
    except ImportError:
        raise
    except BaseException as error:
        # One strange file must never end a crawl, and a panic in Rust is not even an Exception.
        return Parsed.failure(capture.url, PageError(Cause.CORRUPT, type(error).__name__))


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(0)


if __name__ == "__main__":
    main()
