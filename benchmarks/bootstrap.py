"""How often the bootstrap's 95% intervals hold the true efficiency, by simulation.

python benchmarks/bootstrap.py [--samples 100] [--draws 200] [--jobs 1]
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd

import frontier_lp as flp

# Units, inputs, orientation and returns to scale.
DESIGNS = [
    (25, 1, "output", "vrs"),
    (100, 1, "output", "vrs"),
    (400, 1, "output", "vrs"),
    (100, 1, "input", "vrs"),
    (100, 2, "output", "crs"),
    (100, 3, "output", "vrs"),
    (400, 3, "output", "vrs"),
]


def trial(n, inputs, orientation, rts, draws, seed):
    """One sample under ∏ x^(0.8 / inputs), or ∏ x^(1 / inputs) for constant returns."""
    rng = np.random.default_rng([n, inputs, seed])
    x = rng.uniform(1, 10, (n, inputs))
    y = np.prod(x ** ((1 if rts == "crs" else 0.8) / inputs), axis=1)
    truth = np.exp(-np.abs(rng.normal(0, 0.3, n)))
    x, y = (x, y * truth) if orientation == "output" else (x / truth[:, None], y)
    found = flp.bootstrap(x, y, orientation=orientation, rts=rts, draws=draws, seed=seed)
    lower, upper = found.interval.to_numpy().T
    return {
        "coverage": np.mean((lower <= truth) & (truth <= upper)),
        "truth below": np.mean(truth < lower),
        "width": np.mean(upper - lower),
        "DEA bias": np.mean(found.dea.efficiency - truth),
        "corrected bias": np.mean(found.efficiency - truth),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--samples", type=int, default=100)
    parser.add_argument("--draws", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    runner, rows = flp.Runner(options.jobs, progress=True), {}
    for design in DESIGNS:
        job = partial(trial, *design, options.draws)
        trials = pd.DataFrame(runner.map(job, range(options.samples), "Samples"))
        rows[design] = {**trials.mean(), "s.e. of coverage": trials.coverage.sem()}
    table = pd.DataFrame(rows).T.rename_axis(["units", "inputs", "orientation", "rts"])
    print(table.to_string(float_format="{:.3f}".format, sparsify=False))


if __name__ == "__main__":
    main()
