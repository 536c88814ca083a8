import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import admission as simulation
from tideover.hosts.claude.account import PRO_POINTS_PER_UNIT
from tideover.quota.admission import SCOUT_SECONDS, decide, has_room
from tideover.quota.budget import SEAT_TIMEOUT, Budget, Request, Waiter
from tideover.quota.cost import NEW_AGENT_UNITS, Conversation, Rate, Tokens
from tideover.quota.meter import MOST_PENDING, Spend
from tideover.quota.readings import DAY, HOUR, WEEK, Reading
from tideover.store import codec

T = 1_800_000_000
POINT = 1000  # units


def reading(used, at=T, **changes):
    return Reading("five_hour", used, T + HOUR, 5 * HOUR, at, "test")._replace(**changes)


def budget_at(used, **changes):
    """An account that has learned what a point costs."""
    budget = Budget()
    budget.observe(reading(used, **changes), 1e-4, T)
    for meter in budget.meters.values():
        meter.rates["opus"] = Rate(24.5, 25 * POINT, 25)
    return budget


def request(agent="a", points=1, **changes):
    return Request(agent, "opus", points * POINT, 98, 98)._replace(**changes)


def admit(budget, requests, now=T):
    """How many of these go at once."""
    for one in requests:
        if decide(budget, one, now, now).kind == "go":
            budget.seat(one, 0, now)
    return len(budget.seats)


@pytest.mark.parametrize(("used", "going"), [(0, 30), (80, 10), (94, 3), (97, 1), (98, 0)])
def test_fewer_go_at_once_as_the_line_nears(used, going):
    assert admit(budget_at(used), map(request, map(str, range(30)))) == going


def test_a_request_kept_out_only_by_seats_queues_until_they_lapse():
    budget = budget_at(97)
    budget.seat(request("other"), 0, T)
    assert decide(budget, request(), T, T).kind == "queue"

    budget.expire(lambda pid: True, T + SEAT_TIMEOUT)
    assert decide(budget, request(), T, T + SEAT_TIMEOUT).kind == "go"


def test_a_cold_cache_pauses_what_a_warm_one_lets_go():
    conversation = Conversation().after(Tokens(cache_read=20_000, output=100), T, cache_life=300)

    verdicts = [decide(budget_at(80), request(units=conversation.next_units(T + s)), T, T).kind for s in (10, 400)]

    assert verdicts == ["go", "pause"]


def test_a_request_dearer_than_a_window_goes_when_the_window_is_fresh():
    assert [decide(budget_at(used), request(points=150), T, T).kind for used in (1, 30)] == ["go", "pause"]


def test_after_a_reset_one_goes_first():
    budget, reset = budget_at(98), T + HOUR

    assert admit(budget, map(request, "abc"), reset) == 1
    assert admit(budget, map(request, "bc"), reset + SCOUT_SECONDS) == 3


@pytest.mark.parametrize(("waited", "first"), [(10, "high"), (700, "low")])
def test_priority_goes_first_but_nobody_starves(waited, first):
    budget = budget_at(97)
    asking = {"low": (request("low", priority=-1), T - waited), "high": (request("high", priority=1), T)}
    budget.waiters = {name: Waiter(*ask, T, 0) for name, ask in asking.items()}

    assert [name for name, ask in asking.items() if decide(budget, *ask, T).kind == "go"] == [first]


@pytest.mark.parametrize("scout_is_back", [False, True])
def test_after_a_long_hold_priority_wakes_first_and_then_the_longest_held(scout_is_back):
    budget, now = budget_at(98), T + HOUR + 1
    if scout_is_back:
        budget.observe(reading(1, now, resets_at=T + 6 * HOUR), 1e-4, now)
    arrivals = [("low", -1), ("second", 0), ("last", 0), ("high", 1)]
    for turn, (name, priority) in enumerate(arrivals):
        budget.waiters[name] = Waiter(request(name, 30, priority=priority), T + 900 * turn, now, 0)

    verdicts = {name: decide(budget, waiter.request, waiter.since, now) for name, waiter in budget.waiters.items()}

    assert {name: verdict.place for name, verdict in verdicts.items()} == {"high": 0, "second": 1, "last": 2, "low": 3}
    assert verdicts["high"].kind == "go"


@pytest.mark.parametrize("length", [0, DAY, 30 * DAY])
def test_only_a_week_is_paced(length):
    budget = budget_at(60, length=length, resets_at=T + (length or WEEK) - HOUR)

    assert decide(budget, request(paced=True), T, T).kind == "go"


def test_pacing_slows_low_priority_first():
    budget = budget_at(22, name="seven_day", length=WEEK, resets_at=T + 6 * DAY)

    verdicts = [decide(budget, request(paced=True, priority=priority), T, T).kind for priority in (-1, 0)]

    assert verdicts == ["pace", "go"]
    assert decide(budget, request(priority=-1), T, T).kind == "go"


def test_a_models_limit_pauses_only_that_model():
    budget = budget_at(100, model="fable")

    assert [decide(budget, request(model=model), T, T).kind for model in ("fable-5", "opus")] == ["pause", "go"]


def test_a_burst_counts_until_a_reading_is_known_to_hold_it():
    budget = budget_at(50)
    admit(budget, [request(agent, 4) for agent in "abcde"])
    for agent in "abcde":
        budget.answered(agent, Spend("opus", 8 * POINT), T + 5)
    budget.observe(reading(50, T + 6), 1e-4, T + 6)  # from when they were sent

    verdict = decide(budget, request(), T + 6, T + 6)
    assert (verdict.kind, verdict.doubtful) == ("pause", True)

    budget.observe(reading(90, T + 7, polled=True), 1e-4, T + 7)
    assert decide(budget, request(), T + 7, T + 7).kind == "go"


def test_a_points_cost_is_learned_despite_another_machines_spending():
    budget = Budget()
    for step, used in enumerate([*range(10), *range(50, 70)]):
        budget.seat(request(), 0, T + step)
        budget.answered("a", Spend("opus", POINT), T + step + 0.5)
        budget.observe(reading(used, T + step + 0.6), 1e-4, T + step + 0.6)

    assert budget.meters["five_hour"].cost([Spend("opus", POINT)]) == pytest.approx(1, abs=0.35)


@pytest.mark.parametrize("lag", [0, 1])
def test_the_price_and_the_lag_are_right_whether_or_not_readings_lag(lag):
    budget = Budget()
    budget.observe(reading(50, polled=True), 1e-4, T)
    for step in range(1, 6):
        budget.seat(request(), 0, T + step)
        budget.observe(reading(50 + step - lag, T + step + 0.6), 1e-4, T + step + 0.6)
        budget.answered("a", Spend("opus", POINT), T + step + 0.5)

    meter = budget.meters["five_hour"]
    assert (meter.cost([Spend("opus", POINT)]), meter.lag()) == pytest.approx((1, lag), abs=0.1)


def test_a_burst_that_readings_have_shown_is_not_counted_twice():
    budget, agents = Budget(), "abcdefghijkl"
    budget.observe(reading(66, polled=True), 1e-4, T)
    budget.seat(request("parent"), 0, T + 1)
    budget.answered("parent", Spend("opus", POINT), T + 2)
    for agent in agents:
        budget.seat(request(agent), 0, T + 3)

    for used in (69, 75, 79):
        budget.observe(reading(used, T + 5), 1e-4, T + 5)
    for agent in agents:
        budget.answered(agent, Spend("opus", POINT), T + 4)

    assert budget.meters["five_hour"].cost([Spend("opus", POINT)]) == pytest.approx(1, abs=0.3)
    assert decide(budget, request(), T + 6, T + 6).kind == "go"


@pytest.mark.parametrize(("used", "going"), [(0, 100), (90, 5)])
def test_with_no_price_yet_a_large_plan_is_trusted_only_far_from_the_line(used, going):
    budget = Budget()
    budget.observe(reading(used), PRO_POINTS_PER_UNIT / 20, T)

    assert admit(budget, (request(str(agent), units=NEW_AGENT_UNITS) for agent in range(100))) == going


def test_a_wide_fan_out_gets_no_lease():
    assert [has_room(budget_at(40), [Spend("opus", POINT)] * agents, 98, T) for agents in (2, 30)] == [True, False]


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["opus", "haiku"]), st.integers(1, 10_000)), max_size=150))
def test_unread_spending_is_kept_whole_in_bounded_room(spends):
    budget = budget_at(10)
    for step, spend in enumerate(spends, 1):
        budget.answered("a", Spend(*spend), T + step)

    meter = codec.decode_budget(codec.encode(budget)).meters["five_hour"]

    assert sum(spend.units for spend in meter.unread()) == sum(units for _, units in spends)
    assert len(meter.pending) <= MOST_PENDING + 1


def test_it_beats_a_fixed_line_on_both_counts():
    ours = simulation.summary(simulation.simulate(lambda provider: simulation.Tideover(provider.prior), 7, 24))
    fixed = simulation.summary(simulation.simulate(lambda provider: simulation.FixedLine(93), 7, 24))

    assert ours[0] < fixed[0]
    assert ours[1] < fixed[1]
