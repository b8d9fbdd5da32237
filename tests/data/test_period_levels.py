import numpy as np
import pandas as pd
import pytest

import frontier_lp as flp
from tests.samples import ordinary


def panel(factor):
    """Three years of forty units, with the output multiplied from the second on."""
    x, y = ordinary(3, 40, 1)
    rng, year = np.random.default_rng(3), np.repeat([2001, 2002, 2003], 40)
    output = np.tile(y[:, 0], 3) * rng.lognormal(0, 0.1, 120) * np.where(year > 2001, factor, 1)
    return pd.DataFrame({"unit": [*range(40)] * 3, "year": year, "x": [*x[:, 0]] * 3, "y": output})


def malmquist(data):
    return flp.malmquist(data[["x"]], data["y"], unit=data["unit"], time=data["year"])


def sfa(data, more=""):
    return flp.sfa(f"log(y) ~ log(x){more}", data, unit="unit", time="year")


@pytest.mark.parametrize("model", [malmquist, sfa])
@pytest.mark.parametrize("factor", [1e-3, 100])
def test_a_model_of_change_refuses_a_new_currency_but_not_decades_of_growth(model, factor):
    with pytest.raises(flp.DataError, match=r"'y' changes by a factor of .* from 2001 to 2002"):
        model(panel(factor))
    assert len(model(panel(12)).to_frame()) == 120


def test_a_level_for_each_year_absorbs_a_new_currency():
    changed, same = (sfa(panel(factor), " + C(year)") for factor in (1000, 1))
    np.testing.assert_allclose(changed.efficiency, same.efficiency, atol=1e-5)
