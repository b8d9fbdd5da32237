import numpy as np
import pandas as pd
import pytest

import frontier_lp as flp
from tests.samples import ordinary


def test_the_correction_moves_scores_towards_the_truth():
    plain, corrected, covered = [], [], []
    for seed in range(10):
        data = flp.simulate(50, sigma_u=0.3, seed=seed)
        found, truth = flp.bootstrap(data.x, data.y, draws=100), data.y / data.frontier
        plain.append((found.dea.efficiency - truth).mean())
        corrected.append((found.efficiency - truth).mean())
        covered.append(truth.between(found.interval.lower, found.interval.upper).mean())
    assert abs(np.mean(corrected)) < np.mean(plain) / 2
    assert np.mean(covered) > 0.8


@pytest.mark.parametrize("orientation", ["output", "input"])
@pytest.mark.parametrize("shape", [(20, 2, 1), (20, 3, 3), (60, 6, 5)])
def test_small_and_wide_samples_give_sane_efficiencies(orientation, shape):
    found = flp.bootstrap(*ordinary(0, *shape), orientation=orientation, draws=60)
    assert found.bandwidth > 0
    assert (found.interval.lower > 0).all()
    assert found.efficiency.between(found.interval.lower, found.dea.efficiency + 1e-12).all()


def test_only_the_seed_changes_the_result():
    x, y = ordinary(1, 30)
    first = flp.bootstrap(x, y, draws=50, seed=3).to_frame()
    again = flp.bootstrap(x[::-1], y[::-1], draws=50, seed=3, n_jobs=2).to_frame()
    pd.testing.assert_frame_equal(again[::-1].reset_index(drop=True), first, check_exact=True)
    assert not flp.bootstrap(x, y, draws=50, seed=4).to_frame().equals(first)


def test_a_sample_without_inefficiency_is_refused():
    with pytest.raises(flp.DataError, match="Every unit is efficient"):
        flp.bootstrap(np.arange(1, 9), np.sqrt(np.arange(1, 9)))
