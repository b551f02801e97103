"""Plants a bug in every Python that a test starts: see the `bug` fixture."""

import importlib.abc
import importlib.machinery
import os
import sys
import time
from pathlib import Path


class _Planter(importlib.abc.MetaPathFinder):
    """While the flag file exists the function fails, or hangs if the file says so."""

    def __init__(self, module, function, flag):
        self._module, self._function, self._flag = module, function, Path(flag)

    def find_spec(self, name, path, target=None):
        if name != self._module:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (execute(module), self._plant(module))
        return spec

    def _plant(self, module):
        real = getattr(module, self._function)

        def faulty(*args, **options):
            if self._flag.exists() and self._flag.read_text() != "hang":
                raise ZeroDivisionError
            self._flag.with_suffix(".reached").touch()
            while self._flag.exists():
                time.sleep(0.02)
            return real(*args, **options)

        setattr(module, self._function, faulty)


sys.meta_path.insert(0, _Planter(*os.environ["JUJIAO_TEST_BUG"].split()))
