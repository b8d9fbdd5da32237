from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.stats import iqr

import frontier_lp as flp
from frontier_lp.envelopment.inference import pseudo_samples
from tests.samples import AWKWARD, awkward, ordinary

METHODS = ["smooth", "sw98"]
ORIENTATIONS = ["output", "input"]


def known(seed, n, inputs, outputs, orientation, rts, efficient=0.0):
    """A sample from a CES technology, with its true efficiencies."""
    rng = np.random.default_rng(seed)
    x, mix = rng.uniform(1, 10, (n, inputs)), rng.uniform(0.1, 1, (n, outputs))
    size = np.mean(1 / x, axis=1, keepdims=True) ** (-1 if rts == "crs" else -0.7)
    y = size * mix / np.linalg.norm(mix, 3, axis=1, keepdims=True)
    truth = np.exp(-np.abs(rng.normal(0, 0.3, n)) * (rng.random(n) >= efficient))
    x, y = (x, y * truth[:, None]) if orientation == "output" else (x / truth[:, None], y)
    return x, y, truth


@pytest.mark.parametrize(
    ("inputs", "outputs", "orientation", "rts"),
    [(3, 1, "output", "vrs"), (2, 2, "input", "crs"), (1, 2, "output", "fdh")],
)
def test_the_intervals_cover_and_most_of_the_bias_goes(inputs, outputs, orientation, rts):
    trials = []
    for seed in range(12):
        x, y, truth = known(seed, 80, inputs, outputs, orientation, rts)
        found = flp.bootstrap(x, y, orientation=orientation, rts=rts, draws=60, seed=seed)
        errors = [(scores.efficiency - truth).mean() for scores in (found.dea, found)]
        trials.append([*errors, np.mean(found.interval.lower <= truth)])
    plain, corrected, covered = np.mean(trials, axis=0)
    assert abs(corrected) < plain / 4
    assert 0.9 < covered < 0.995


def test_units_that_are_fully_efficient_are_covered():
    x, y, truth = known(0, 100, 1, 1, "output", "vrs", efficient=0.3)
    lower, upper = flp.bootstrap(x, y, draws=60).interval.to_numpy().T
    assert np.mean((lower <= truth) & (truth <= upper + 1e-9)) > 0.9


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_the_1998_bandwidth_is_that_of_dea_boot(orientation):
    # R's Benchmarking, after Daraio and Simar (2007, equations 3.23 and 3.26).
    found = flp.bootstrap(*ordinary(2), orientation=orientation, method="sw98", draws=10)
    scores, distances = found.dea.score, 1 / found.dea.efficiency
    mirrored = pd.concat([scores[scores != 1], 2 - scores[scores != 1]])
    thumb = 0.9 * min(mirrored.std(), iqr(mirrored) / 1.349) * len(mirrored) ** -0.2
    adjustment = distances.std() / mirrored.std() * (len(mirrored) / len(scores)) ** 0.2
    assert found.bandwidth == pytest.approx(thumb * adjustment)


def assert_sane(found):
    assert found.bandwidth > 0
    assert (found.interval.lower > 0).all()
    assert found.efficiency.between(found.interval.lower, found.dea.efficiency + 1e-12).all()
    assert (found.interval.upper <= found.dea.efficiency + 1e-12).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("orientation", ORIENTATIONS)
@pytest.mark.parametrize("shape", [(6, 1, 1), (20, 2, 1), (20, 3, 3), (60, 6, 5)])
def test_small_and_wide_samples_give_sane_efficiencies(method, orientation, shape):
    x, y = ordinary(0, *shape)
    assert_sane(flp.bootstrap(x, y, orientation=orientation, method=method, draws=30))


@pytest.mark.parametrize("rts", ["vrs", "crs", "nirs", "ndrs", "fdh"])
@pytest.mark.parametrize("orientation", ORIENTATIONS)
@pytest.mark.parametrize("kind", [kind for kind in AWKWARD if kind != "linear"])
def test_awkward_samples_give_sane_efficiencies(kind, orientation, rts):
    x, y = awkward(kind, 0, 60, 2, 2)
    if kind == "zeros":
        y[::5, 0] = 0
    if kind == "constant" and orientation == "input":
        x[0] *= 2  # or that input could shrink for no unit
    assert_sane(flp.bootstrap(x, y, orientation=orientation, rts=rts, draws=10))


@pytest.mark.parametrize("rts", ["vrs", "crs", "nirs", "ndrs", "fdh"])
@pytest.mark.parametrize("orientation", ORIENTATIONS)
@pytest.mark.parametrize("reach", [0.2, 1.5])
def test_a_guess_at_the_efficient_units_changes_nothing(reach, orientation, rts, monkeypatch):
    x, y, _ = known(0, 520, 1, 2, orientation, rts)
    draw = partial(flp.bootstrap, x, y, orientation=orientation, rts=rts, method="sw98", draws=20)
    monkeypatch.setattr(pseudo_samples, "_REACH", reach)
    monkeypatch.setattr(pseudo_samples, "_MOST_LIKELY", 1)
    guessed = draw().to_frame()
    monkeypatch.setattr(pseudo_samples, "_MOST_LIKELY", 0)
    np.testing.assert_allclose(guessed, draw().to_frame(), atol=1e-10)


def test_negative_inputs_and_copies_of_a_unit_are_scored():
    x, y = ordinary(3)
    x[1], y[1] = x[0], y[0]
    found = flp.bootstrap(x - 5, y, draws=30)
    assert_sane(found)
    np.testing.assert_allclose(found.to_frame().loc[0], found.to_frame().loc[1])


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_units_of_measurement_change_nothing(orientation):
    x, y = ordinary(4, 40, 2, 2)
    first, second = (
        flp.bootstrap(*data, orientation=orientation, draws=20).to_frame()
        for data in [(x, y), (x * [1e6, 1e-3], y * [7, 1e4])]
    )
    np.testing.assert_allclose(first, second, atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_only_the_seed_changes_the_result(method):
    x, y = ordinary(1, 100)
    options = {"method": method, "draws": 50}
    first = flp.bootstrap(x, y, **options, seed=3).to_frame()
    again = flp.bootstrap(x[::-1], y[::-1], **options, seed=3, n_jobs=2).to_frame()
    pd.testing.assert_frame_equal(again[::-1].reset_index(drop=True), first, check_exact=True)
    assert not flp.bootstrap(x, y, **options, seed=4).to_frame().equals(first)


@pytest.mark.parametrize("method", METHODS)
def test_a_sample_without_inefficiency_is_refused(method):
    with pytest.raises(flp.DataError, match="Every unit is efficient"):
        flp.bootstrap(np.arange(1, 9), np.sqrt(np.arange(1, 9)), method=method)
