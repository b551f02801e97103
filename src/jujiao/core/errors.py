"""Errors whose message is written for the user, and is shown without a traceback."""

import math

from jujiao.core.causes import Cause


class JujiaoError(Exception):
    """The work could not be done."""


class InputError(JujiaoError):
    """What the user typed or sent cannot be used."""


class ConflictError(InputError):
    """An edit would undo a change that was made since its author last looked."""


class UnavailableError(JujiaoError):
    """A server of the cluster cannot be used just now. Work may go on once it is back."""


class ModelError(JujiaoError):
    """The embedding model cannot be fetched or run. Work may go on by words alone."""


class QueueFullError(JujiaoError):
    """No more submissions are taken until the operator has decided on some."""


class PageError(JujiaoError):
    """One URL or file could not be fetched or read. The rest of the work goes on."""

    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause = cause
        self.detail = detail

    def __str__(self) -> str:
        return self.cause.describe(self.detail)


def check_range(name: str, value: float | None, most: float = math.inf) -> None:
    """Raise InputError unless the value is None, or a number from 0 to `most`."""
    if value is not None and not 0 <= value <= most:
        allowed = f"from 0 to {most}" if most < math.inf else "0 or more"
        raise InputError(f"{name} must be {allowed}, not {value}")
