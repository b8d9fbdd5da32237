"""Wall time of SDEA and screening, beside their targets, pyStoNED and the full Afriat LP.

python benchmarks/sdea.py [path] [screen] [large] [coarse] [merged] [--data FOLDER] [--seed N]
"""

import argparse
import contextlib
import io
import resource
from functools import partial
from pathlib import Path
from unittest.mock import patch

import highspy
import numpy as np
import pandas as pd
from pystoned import CQER
from pystoned.constant import OPT_LOCAL
from scipy import sparse
from timing import wall_timed

import frontier_lp as flp
from frontier_lp.shape_constrained.algorithms import select

QUANTILES, TAU = 60, 0.85
REAL = {
    "dairyspain": (["COWS", "LAND", "LABOR", "FEED"], "MILK", False),
    "dairynorway_half": (["x1", "x2", "x3", "x4", "x5", "x6"], ["y1", "y2", "y3", "y4"], False),
    "nber_ces_textiles": (["cap", "emp", "matcost"], "vadd", False),
    "banks07_full": (["Y1", "Y2"], "TC", True),
}
DESIGNS = [{"outlier_share": 0.1}, {"noise": 0.1}, {"sizes": "log-normal"}]


def simulated(n, inputs, seed):
    data = flp.simulate(n, inputs=inputs, outlier_share=0.15, seed=seed)
    return np.asarray(data.x).reshape(n, inputs), np.asarray(data.y)


def afriat(x, y):
    """The objective of the whole model without intercepts, handed straight to HiGHS."""
    (n, inputs), identity = x.shape, sparse.eye_array(len(y), format="csr")
    k, j = np.nonzero(~np.eye(n, dtype=bool))
    # With φ = y - e⁺ + e⁻, each row says φ_j - φ_k - β_k (x_j - x_k) ≤ 0.
    columns = (k[:, None] * inputs + np.arange(inputs)).ravel()
    slopes = sparse.csr_array(
        ((x[k] - x[j]).ravel(), (np.repeat(np.arange(len(k)), inputs), columns))
    )
    difference = identity[j] - identity[k]
    rows = sparse.hstack([slopes, -difference, difference], format="csr")
    cost = np.concatenate([np.zeros(x.size), np.full(n, TAU), np.full(n, 1 - TAU)])
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.addVars(len(cost), 0 * cost, np.full(len(cost), np.inf))
    highs.changeColsCost(len(cost), np.arange(len(cost), dtype=np.int32), cost)
    bounds = np.full(len(j), -np.inf), y[k] - y[j]
    highs.addRows(rows.shape[0], *bounds, rows.nnz, rows.indptr[:-1], rows.indices, rows.data)
    highs.run()
    return highs.getObjectiveValue()


def by_pystoned(x, y):
    with contextlib.redirect_stdout(io.StringIO()):
        model = CQER.CQR(y, x, TAU)
        model.optimize(OPT_LOCAL, "appsi_highs")
    return model.__model__.objective()


def path(options):
    for inputs, afriat_target in [(1, 1_000), (3, 500)]:
        x, y = simulated(200, inputs, options.seed)
        ours, found = wall_timed(partial(flp.sdea_path, x, y), 5)
        print(f"{QUANTILES} quantiles, n = 200, inputs: {inputs}: {ours:.3f} s")
        peers = [("pyStoNED", by_pystoned, 1_000), ("the Afriat LP", afriat, afriat_target)]
        for name, peer, target in peers:
            theirs, objective = wall_timed(partial(peer, x, y))
            np.testing.assert_allclose(found.at(TAU).objective, objective, rtol=1e-6)
            ratio = QUANTILES * theirs / ours
            print(f"  {name}, one quantile {theirs:.2f} s: {ratio:,.0f} times (target {target:,})")


def real_samples(folder):
    for name, (inputs, outputs, cost) in REAL.items() if folder else ():
        data = pd.read_csv(folder / f"{name}.csv")
        yield name, {"x": data[inputs], "y": data[outputs], "cost": cost}


def panel(units, periods, seed):
    rng, rows = np.random.default_rng(seed), units * periods
    unit, time = np.tile(np.arange(units), periods), np.repeat(np.arange(periods), units)
    logs = rng.normal(0, 0.6, (units, 1)) + rng.normal(0, 0.35, (units, 3))
    x = np.exp(logs[unit] + rng.normal(0, 0.08, (rows, 3)))
    errors = rng.normal(0, 0.07, rows) - np.abs(rng.normal(0, 0.25, units))[unit]
    y = x.prod(axis=1) ** 0.3 * np.exp(0.02 * time + errors)
    return {"x": x, "y": y, "unit": unit, "time": time}


def screened(name, model, target=None):
    seconds, found = wall_timed(partial(flp.screen, **model))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"screen, {name}: {seconds:.1f} s{f' (target {target:.1f})' if target else ''}, gap "
        f"{found.gap:.0e}, {len(found.profile)} quantiles; peak so far {megabytes:.0f} MB",
        flush=True,
    )


def sample(n, inputs, seed):
    return dict(zip("xy", simulated(n, inputs, seed), strict=True))


def screen(options):
    five = 5 * wall_timed(partial(afriat, *simulated(200, 3, options.seed)))[0]
    screened("n = 1,000, three inputs", sample(1_000, 3, options.seed), five)
    screened("20 periods of 500, three inputs", panel(500, 20, options.seed), 10)
    screened("n = 20,000, one input", sample(20_000, 1, options.seed))
    for name, model in real_samples(options.data):
        screened(name, model)


def large(options):
    for n, target in [(10_000, None), (100_000, 60), (1_000_000, None)]:
        screened(f"n = {n:,}, three inputs", sample(n, 3, options.seed), target)


def agreement(name, first, second):
    same = (first.verdict == second.verdict).mean()
    print(f"{name}: τ = {first.tau:g} and {second.tau:g}, same verdict {same:.2%} (target 99%)")


def coarse(options):
    """The share of verdicts on which the coarse-to-fine search and the full grid agree."""
    cases = list(real_samples(options.data))
    for number, (n, inputs) in enumerate([(1_100, 2), (1_200, 3), (1_500, 2), (1_300, 4)] * 3):
        design = DESIGNS[number // 4]
        data = flp.simulate(n, inputs=inputs, **design, seed=(options.seed, number))
        cases.append((f"n = {n:,}, {inputs} inputs, {design}", {"x": data.x, "y": data.y}))
    for name, model in cases:
        agreement(name, flp.screen(**model), flp.screen(**model, taus=np.arange(140, 201) / 200))


def merged(options):
    """The same for the approximate frontier and the exact one, at the τ that the first chose."""
    cases = [(3, 1, design) for design in DESIGNS] + [(5, 1, DESIGNS[0]), (2, 2, DESIGNS[0])]
    for number, (inputs, outputs, design) in enumerate(cases):
        data = flp.simulate(15_000, inputs=inputs, **design, seed=(options.seed, number))
        mix = np.random.default_rng([options.seed, number, 1]).uniform(0.2, 1, (15_000, outputs))
        y = data.y.to_numpy()[:, None] * mix / np.linalg.norm(mix, axis=1, keepdims=True)
        approximate = flp.screen(data.x, y)
        with patch.object(select, "MOST_EXACT", len(y)):
            exact = flp.screen(data.x, y, taus=[approximate.tau])
        agreement(f"n = 15,000, {inputs} inputs, outputs: {outputs}, {design}", approximate, exact)


def main():
    parts = {"path": path, "screen": screen, "large": large, "coarse": coarse, "merged": merged}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    parser.add_argument("--data", type=Path, help="the folder of real data sets")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    flp.sdea(*simulated(700, 2, 0), tau=TAU)  # compiling is not timed
    for name in options.parts or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
