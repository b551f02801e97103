"""Runs `jujiao ARGS…`, but dies by SIGKILL at the Nth call of a step: STEP WHEN N ARGS…"""

import os
import pkgutil
import signal
import sys

from jujiao.__main__ import main


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def sabotage(step, when, calls):
    owner, name = step.rsplit(".", 1)
    owner = pkgutil.resolve_name(owner)
    real = getattr(owner, name)

    def dying(*args, **options):
        nonlocal calls
        calls -= 1
        if calls == 0 and when == "before":
            die()
        if calls == 0 and when == "torn":
            file, data = args
            os.pwrite(file._file.fileno(), data[:-20], file.size)
            die()
        result = real(*args, **options)
        if calls == 0:
            die()
        return result

    setattr(owner, name, dying)


if __name__ == "__main__":
    step, when, calls = sys.argv[1:4]
    del sys.argv[1:4]
    sabotage(step, when, int(calls))
    main()
