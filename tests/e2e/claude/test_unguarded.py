"""What the client does without tideover. If these fail, the rig is wrong and the other tests prove nothing."""

from tests.rig import steps
from tests.rig.claude.script import Script
from tests.rig.quota import DAY, HOUR


def test_a_headless_job_dies_at_the_limit(sandbox, claude):
    claude.quota.five_hour.set(used=97, resets_in=HOUR)

    assert claude.headless(Script(steps=6)).wait() == 1
    assert steps.done(sandbox) == steps.each_once(3)
    assert claude.traffic.refused


def test_paid_extra_usage_is_spent_without_a_refusal(sandbox, claude):
    claude.sign_in(extra_usage=True)
    claude.quota.five_hour.set(used=97, resets_in=HOUR)

    assert claude.headless(Script(steps=6)).wait() == 0
    assert steps.done(sandbox) == steps.each_once(6)
    assert claude.quota.five_hour.used > 100


def test_a_models_own_limit_refuses_only_that_model(claude):
    claude.quota.limit_model("haiku", used=98, resets_in=3 * DAY)

    claude.headless(Script(steps=4, via="foreground", model="haiku")).wait()

    assert {request.agent for request in claude.traffic.refused} == {"sub1"}
