import numpy as np
import pytest
from scipy import stats

import frontier_lp as flp
from frontier_lp.studies.negative_logs import experiment, pigs
from frontier_lp.studies.plan import Plan
from frontier_lp.studies.real_data import PIGS, read_real_data
from tests.shared import shared_path


@pytest.mark.parametrize(("name", "negatives"), experiment.TREATMENTS.items())
def test_the_stacked_regressions_match_sfa(name, negatives):
    samples = [flp.simulate_losses(60, sigma_v=0.2, seed=seed) for seed in range(3)]
    x, y = (np.array([each.data[column] for each in samples]) for column in "xy")
    found = experiment.measure(x, y, y[0] < 0)[name]
    for row, sample in enumerate(samples):
        data = sample.data
        fit = flp.sfa(sample.formula, data, noise="normal", inefficiency=None, negatives=negatives)
        predicted = fit.predict(data, levels=True)
        expected = {"correlation, profits": predicted.corr(data.y[data.y > 0])}
        if name != "Drop":
            expected["correlation, all"] = predicted.corr(data.y)
        freedom = fit.n_units - len(fit.params) + 1
        reach = stats.t.ppf(0.975, freedom) * fit.bse * np.sqrt(fit.n_units / freedom)
        for symbol, term in {"β₀": "Intercept", "β₁": "log(x)"}.items():
            if name != "Constant":
                expected[f"{symbol} bias"] = fit.params[term] - 1
                expected[f"{symbol} interval width"] = 2 * reach[term]
                expected[f"{symbol} test size"] = float(abs(fit.params[term] - 1) > reach[term])
        assert {key: values[row] for key, values in found.items()} == pytest.approx(expected)


def test_the_experiment_agrees_with_theory():
    repetitions = 1030
    table = experiment.study(Plan(repetitions=repetitions)).tables["table-6"].frame
    # ln x has variance 1 within each sign, so the slope's standard error is σ_v / √n.
    for name, n in {"Complex": 1000, "Drop": 500}.items():
        rows = table[table.treatment == name]
        error = rows["σ_v"] / np.sqrt(n)
        assert len(rows) == 4
        assert np.allclose(rows["β₁ interval width"], 2 * 1.96 * error, rtol=0.02, atol=0)
        assert (rows["β₁ bias"].abs() < 4 * error / np.sqrt(repetitions)).all()
        assert ((rows["β₁ test size"] - 0.05).abs() < 4 * np.sqrt(0.0475 / repetitions)).all()


def test_only_drop_loses_pig_farms():
    data = read_real_data(shared_path(f"data/{PIGS}").parent, [PIGS])
    table = pigs.study(Plan(data=data)).tables["pigs"].frame
    assert table["units scored"].tolist() == [172] * 4 + [76, 0, 76, 76]
