from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats

from harness.analysis.compare.design import with_holm
from harness.analysis.compare.intervals import ALPHA, mean_interval, median_turns
from harness.analysis.compare.measures import Progress
from harness.analysis.compare.trends import TrendTest
from tests.support.simulated_arms import TIES, claim_rate, contrast_arms, simulate, start, tie_claims


def arm(*gains, seeds=None, observed=100):
    return [
        Progress(start(seed), each, observed) for seed, each in zip(seeds or range(99), gains, strict=False)
    ]


def contrast(first, second):
    (found,) = contrast_arms({"first": first, "second": second})
    return found


def test_of_all_ways_to_deal_out_the_same_runs_at_most_5_percent_give_a_claim():
    """With no true difference, each way is as likely as any other, so this is the rate itself."""
    pairs = list(zip(*simulate(np.random.default_rng(1), [400, 150], 8, failing=0.3).values(), strict=True))
    claims = [
        contrast(*zip(*(pair[::order] for pair, order in zip(pairs, orders, strict=True)), strict=True))
        for orders in product([1, -1], repeat=len(pairs))
    ]
    assert 0 < np.mean([each.verdict == "differs" for each in claims]) <= ALPHA


@pytest.mark.parametrize(
    ("caps", "runs", "conditions"),
    [
        ([500, 500], 6, {}),
        ([150, 1000], 8, {"failing": 0.4}),
        ([500, 500, 200, 500], 8, {}),
        ([200, 1000], 4, {"paired": False, "failing": 0.3}),
    ],
)
def test_simulated_arms_with_no_difference_rarely_give_a_claim(caps, runs, conditions):
    claims = round(claim_rate(150, caps, runs, **conditions) * 150)
    assert stats.binomtest(claims, 150, ALPHA, alternative="greater").pvalue > 0.05


@pytest.mark.parametrize("study", TIES)
def test_simulated_ties_rarely_give_a_claim_in_any_design(study):
    assert stats.binomtest(tie_claims(study, 60), 60, ALPHA, alternative="greater").pvalue > 0.05


def test_the_trend_agrees_with_pages_test_and_sees_only_within_a_start():
    turns = [[30, 20, 10], [90, 95, 80], [60, 50, 40], [7, 9, 8], [70, 72, 5]]
    blocks = [[[(value, Progress(start(0), [turn], 100)) for value, turn in enumerate(row)]] for row in turns]
    (trend,) = with_holm([], [TrendTest("size", blocks)])[1]
    one_sided = stats.page_trend_test(-np.array(turns), method="exact").pvalue
    assert trend.p == pytest.approx(2 * one_sided, abs=0.01) and trend.correlation > 0
    assert with_holm([], [TrendTest("size", blocks[:2])])[1][0].verdict == "descriptive"


def test_two_or_three_runs_give_no_interval_and_no_estimate_of_seeds():
    three, four = (contrast(arm(*[[1], [9], [5], [4]][:runs]), arm(*[[20]] * runs)) for runs in (3, 4))
    assert (three.lead.low, three.runs_for_power, median_turns([1, 2, 3], []).low) == (None, None, None)
    assert four.lead.low and four.runs_for_power


def test_a_real_difference_is_usually_found():
    assert claim_rate(40, [500, 500], 10, speedup=5) > 0.5


def test_six_pairs_can_show_a_difference_and_five_cannot():
    six, five = (contrast(arm(*[[11]] * runs), arm(*[[51]] * runs)) for runs in (6, 5))
    assert (six.verdict, six.p, six.design, six.exact) == ("differs", 2 / 64, "paired", True)
    assert six.lead.value == pytest.approx(0.4)
    assert (five.verdict, five.p, five.runs_needed) == ("descriptive", 2 / 32, 6)


def test_more_arms_need_more_runs():
    found = contrast_arms({str(turn): arm(*[[turn]] * 6) for turn in (10, 20, 30, 40)})
    assert {(each.verdict, each.p_adjusted, each.runs_needed) for each in found} == {
        ("descriptive", 0.1875, 8)
    }


def test_a_longer_cap_is_no_lead():
    found = contrast(arm(*[[10, 200, 300]] * 8, observed=1000), arm(*[[10]] * 8))
    assert (found.lead.value, found.turns, found.verdict) == (0, (100, 100), "no_difference_shown")


def test_pairing_follows_the_start_and_not_the_order():
    hard = [[10 * seed + 5] for seed in range(8)]
    found = contrast(arm(*hard), arm(*([turn + 1] for (turn,) in hard))[::-1])
    assert found.verdict == "differs" and found.lead.value == pytest.approx(0.01)


def test_repeats_from_one_start_are_tested_unpaired():
    found = contrast(arm([1], [2], [3], [4], seeds=[7] * 4), arm([5], [6], [7], [8], seeds=[7] * 4))
    assert (found.design, found.p, found.verdict) == ("unpaired", pytest.approx(2 / 70), "differs")


def test_arms_that_each_have_their_own_start_are_not_tested():
    found = contrast(arm(*[[1]] * 8, seeds=[1] * 8), arm(*[[90]] * 8, seeds=[2] * 8))
    assert (found.p, found.runs, found.verdict) == (None, (0, 0), "descriptive")


def test_seeds_that_change_nothing_are_one_pair():
    first, second = ([replace(run, course=turn) for run in arm(*[[turn]] * 8)] for turn in (5, 50))
    assert contrast(first, second).runs == (1, 1)
    assert contrast(arm(*[[5]] * 8), second).verdict == "differs"


def test_many_pairs_are_sampled_and_say_so():
    found = contrast(arm(*[[1]] * 70), arm(*[[2]] * 70))
    assert found.verdict == "differs" and not found.exact


def test_the_median_allows_for_censoring():
    assert median_turns([10, 20, 30], []).value == 20
    assert median_turns([10, 20, 30], [100, 100]).value == 30
    assert median_turns([10, 20, 30], [5, 5]).value == 20
    assert median_turns([10], [100, 100]).value is None
    whole = median_turns([10, 20, 30, 40, 50, 60], [])
    assert (whole.low, whole.high) == (10, 60)


def test_with_nothing_censored_the_median_is_numpys():
    assert median_turns([10, 20, 30, 40], []).value == 25
    chance = np.random.default_rng(3)
    for runs in range(1, 25):
        turns = chance.integers(1, 12, runs).tolist()
        assert median_turns(turns, []).value == np.median(turns)


def test_a_median_that_rests_on_a_censored_run_is_unknown():
    assert median_turns([10, 20, 30], [100]).value == 25
    assert median_turns([10, 20], [100, 100]).value is None


def test_the_interval_of_a_mean():
    values = [11, 12, 15, 19]
    found = mean_interval(values)
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert mean_interval([3]).low is None
    assert mean_interval([3, None]).value is None
