import pytest

from jujiao.core.causes import Cause
from jujiao.core.states import Answer, Effect, Outcome, State, advance, backoff

HOUR = 3600


@pytest.mark.parametrize(
    ("answer", "cause", "attempts", "searchable", "state", "effect", "retry_in"),
    [
        (Answer.BODY, None, 2, False, State.FETCHED, Effect.REPLACE, None),
        (Answer.BODY, Cause.NOINDEX, 0, True, State.FETCHED, Effect.REPLACE, None),
        (Answer.BODY, Cause.CHALLENGE, 0, False, State.FAILED, Effect.REPLACE, HOUR),
        (Answer.BODY, Cause.CHALLENGE, 0, True, State.FAILED, Effect.KEEP, HOUR),
        (Answer.BODY, Cause.SOFT_404, 0, True, State.FAILED, Effect.KEEP, HOUR),
        (Answer.UNCHANGED, None, 1, True, State.FETCHED, Effect.KEEP, None),
        (Answer.MOVED, None, 0, True, State.REDIRECTED, Effect.WITHDRAW, None),
        (Answer.DETOUR, None, 0, True, State.REDIRECTED, Effect.KEEP, None),
        (Answer.NOTHING, Cause.NOT_FOUND, 0, True, State.FAILED, Effect.DOUBT, HOUR),
        (Answer.NOTHING, Cause.NOT_FOUND, 4, False, State.FAILED, Effect.KEEP, 4 * HOUR),
        (Answer.NOTHING, Cause.ROBOTS, 0, True, State.SKIPPED, Effect.WITHDRAW, HOUR),
        (Answer.NOTHING, Cause.PRIVATE_ADDRESS, 0, True, State.SKIPPED, Effect.KEEP, HOUR),
        (Answer.NOTHING, Cause.EXCLUDED, 0, True, State.SKIPPED, Effect.KEEP, None),
        (Answer.NOTHING, Cause.SERVER_ERROR, 0, True, State.FAILED, Effect.KEEP, 1),
        (Answer.NOTHING, Cause.CONNECTION, 1, True, State.FAILED, Effect.KEEP, 3),
        (Answer.NOTHING, Cause.DNS, 2, True, State.FAILED, Effect.KEEP, HOUR),
        (Answer.NOTHING, Cause.TIMEOUT, 2, False, State.FAILED, Effect.KEEP, 2 * HOUR),
        (Answer.NOTHING, Cause.CERTIFICATE, 0, True, State.FAILED, Effect.KEEP, HOUR),
    ],
)
def test_each_outcome_has_its_step(answer, cause, attempts, searchable, state, effect, retry_in):
    step = advance(Outcome(answer, cause), attempts, searchable)
    assert (step.state, step.effect, step.retry_in) == (state, effect, retry_in)


def test_backoff_is_bounded():
    assert backoff(10_000) == 30 * 24 * HOUR


@pytest.mark.parametrize("cause", Cause)
def test_every_cause_can_be_told(cause):
    assert cause.describe("more").endswith(" (more)")
