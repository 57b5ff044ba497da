import attrs
import numpy as np
import pandas as pd
import pytest

from ddmlab.data import read_trials
from ddmlab.data.bins import Binning, average_samples, bin_sample, bin_samples
from ddmlab.data.sample import LOWER, TIMEOUT, UPPER, Conditions, Sample, Window
from ddmlab.errors import UserError

QUANTILES = [0.1, 0.3, 0.5, 0.7, 0.9]
SHARES = np.array([0.1, 0.2, 0.2, 0.2, 0.2, 0.1])


def times(count, seed=0):
    return 0.3 + np.random.default_rng(seed).gamma(2, 0.15, count)


def sample(cells, **window):
    """A sample from {level: (upper times, lower times, timeouts)}."""
    rows = [
        (condition, outcome, rt)
        for condition, (upper, lower, timeouts) in enumerate(cells.values())
        for outcome, rts in ((UPPER, upper), (LOWER, lower), (TIMEOUT, [np.nan] * timeouts))
        for rt in rts
    ]
    condition, outcome, rt = np.random.default_rng(0).permutation(rows).T
    conditions = Conditions.crossed({"level": list(cells)})
    return Sample(conditions, condition.astype(int), outcome.astype(int), rt, Window(**window))


def test_each_response_is_cut_at_its_quantiles():
    upper, lower = times(150), times(40, 1)
    bins = bin_sample(sample({1: (upper, lower, 10), 2: (lower, upper, 0)}, deadline=9), Binning())
    expected = [np.quantile(upper, QUANTILES), np.quantile(lower, QUANTILES)]
    np.testing.assert_allclose(bins.edges, [expected, expected[::-1]], rtol=1e-14)
    np.testing.assert_allclose(bins.counts[0], [150 * SHARES, 40 * SHARES])
    np.testing.assert_allclose(bins.mean_rt[0], [upper.mean(), lower.mean()])
    assert bins.timeouts.tolist() == [10, 0]
    assert bins.rt_extent[:2] == (min(*upper, *lower), max(*upper, *lower))
    assert (bins.n_trials, bins.degrees_of_freedom, bins.sparse_share) == (390, 24, 0)


def test_a_sparse_response_is_one_bin_or_is_dropped():
    data = sample({1: (times(197), times(3), 0), 2: (times(200), [], 0)})
    bins = bin_sample(data, Binning())
    assert np.isinf(bins.edges[:, LOWER]).all()
    assert bins.counts[:, LOWER].tolist() == [[3, 0, 0, 0, 0, 0], [0] * 6]
    assert (bins.degrees_of_freedom, bins.sparse_share) == (12, 3 / 400)

    bins = bin_sample(data, Binning(sparse="condition"))
    assert bins.kept.tolist() == [[True, False]] * 2
    assert not bins.counts[:, LOWER].any()
    assert (bins.degrees_of_freedom, bins.responses[0, LOWER]) == (10, 3)


def test_bins_between_tied_edges_are_merged():
    errors = [0.5] * 12 + [0.6] * 12 + [0.8] * 6
    bins = bin_sample(sample({1: (times(50), errors, 0)}), Binning())
    assert bins.edges[0, LOWER].tolist() == [0.5, 0.6, 0.8, np.inf, np.inf]
    np.testing.assert_allclose(bins.counts[0, LOWER], [9, 12, 6, 3, 0, 0])

    bins = bin_sample(sample({1: ([0.7] * 20, errors, 0)}, rt_range=(0.5, 0.8)), Binning())
    assert bins.edges[0, LOWER, :2].tolist() == [0.6, np.inf]
    np.testing.assert_allclose(bins.counts[0, LOWER, :2], [21, 9])


def test_binning_together_equals_binning_alone():
    samples = [
        sample({1: ([], [], 4)}, deadline=1),
        sample({1: (times(30), times(12), 0), 2: (times(11, 2), [], 1)}, deadline=9),
        sample({2: (times(5), times(80, 3), 0)}),
    ]
    for own, together in zip(samples, bin_samples(samples, Binning()), strict=True):
        np.testing.assert_equal(attrs.asdict(together), attrs.asdict(bin_sample(own, Binning())))


def test_quantile_averaging():
    a, b, c = times(90), times(20, 1) + 0.2, times(30, 2)
    subjects = [
        sample({2: (a, times(10), 0)}),
        sample({1: (c, [], 0), 2: (b, [], 0)}),
        sample({2: (times(4), times(4), 0)}),
    ]
    bins = average_samples(subjects, Binning())
    hazen = [np.quantile(x, QUANTILES, method="hazen") for x in (a, b, c)]
    assert bins.conditions.columns["level"].tolist() == [1, 2]
    np.testing.assert_allclose(bins.edges[:, UPPER], [hazen[2], (hazen[0] + hazen[1]) / 2])
    assert np.isinf(bins.edges[1, LOWER]).all()  # one subject in three has enough errors
    np.testing.assert_allclose(bins.responses[1], np.array([0.8, 0.2]) * 128 / 3)
    assert bins.n_trials == pytest.approx(158 / 3)


def read(rt):
    return read_trials(pd.DataFrame({"response": 1, "rt": rt})).samples([])["all"]


@pytest.mark.parametrize("tick", [1 / 240, 0.01, 1 / 60, 1 / 59.94, 0.05])
@pytest.mark.parametrize("count", [200, 5000])
def test_a_coarse_clock_is_found(tick, count):
    jitter = np.random.default_rng(0).normal(0, tick / 50, count)
    rt = np.ceil(times(count) / tick) * tick + 0.0031 + jitter
    assert read(rt.round(3)).tick == pytest.approx(tick, rel=0.005)


def test_a_fine_clock_is_never_taken_for_a_coarse_one():
    rng = np.random.default_rng(0)
    counts = np.tile([20, 40, 80, 150, 300, 1000], 60)
    subject = np.repeat(np.arange(len(counts)), counts)
    rt = 0.2 + times(len(subject)) * rng.uniform(0.1, 2, len(counts))[subject]
    for step in (1e-6, 0.001, 0.002):
        table = pd.DataFrame({"id": subject, "response": 1, "rt": np.rint(rt / step) * step})
        assert not any(x.tick for x in read_trials(table, subject="id").samples([]).values())


def test_spreading_ties_restores_the_quantiles():
    rt = times(20_000)
    coarse = read(np.rint(rt * 60) / 60)
    errors = [
        np.abs(bin_sample(x, Binning()).edges[0, UPPER] - np.quantile(rt, QUANTILES)).max()
        for x in (coarse, attrs.evolve(coarse, tick=0))
    ]
    assert errors[0] < min(0.001, errors[1] / 3)


def test_resampling_stays_within_conditions():
    data = sample({"slow": (times(30) + 10, [], 0), "fast": ([], times(50), 0)})
    again = data.resampled(np.random.default_rng(0))
    assert again.counts.tolist() == [30, 50]
    assert ((again.rt > 10) == (again.condition == 0)).all()
    assert (again.outcome == again.condition).all()
    assert set(again.rt) < set(data.rt)


def test_crossed_conditions():
    conditions = Conditions.crossed({"coherence": [10.0, 5], "task": ["no", "010"]})
    assert [conditions.describe(i) for i in (0, 1, 2)] == [
        "coherence 10, task no",
        "coherence 10, task 010",
        "coherence 5, task no",
    ]
    assert len(Conditions.crossed({})) == 1
    with pytest.raises(UserError, match="repeated"):
        Conditions.crossed({"task": ["easy", "Easy"]})
    with pytest.raises(UserError, match="limit"):
        Conditions.crossed(dict.fromkeys("abcdef", range(100)))
