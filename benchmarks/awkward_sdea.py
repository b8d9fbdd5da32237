"""Awkward samples through each of SDEA's fast methods, against the cvxpy statement on HiGHS.

python benchmarks/awkward_sdea.py [--samples N] [--screenings N] [--data FOLDER] [--seed N]

Larger ones then go through `screen` and its review, which must give every unit a score.
"""

import argparse
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import frontier_lp as flp
from frontier_lp.shape_constrained.afriat import quantile_regression
from frontier_lp.shape_constrained.algorithms.cutting_plane import CuttingPlane
from frontier_lp.shape_constrained.algorithms.interior_point import InteriorPoint
from frontier_lp.shape_constrained.algorithms.one_input import OneInput

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.samples import AWKWARD, awkward, interpolated, over_twelve_orders, posed

KINDS = [*AWKWARD, "twelve orders", "single precision", "interpolated"]
PANELS = {
    "dairyspain": (["COWS", "LAND", "LABOR", "FEED"], ["MILK"]),
    "dairynorway_half": (["x1", "x2", "x3", "x4", "x5", "x6"], ["y1", "y2", "y3"]),
    "nber_ces_textiles": (["cap", "emp", "matcost"], ["vadd"]),
    "riceProdPhil": (["AREA", "LABOR", "NPK"], ["PROD"]),
}


def with_slips(path, rng, n):
    """A run of a real panel's rows, with the decimal point moved in one cell of fifty."""
    data, (inputs, outputs) = pd.read_csv(path), PANELS[path.stem]
    data = data[inputs + outputs].dropna().to_numpy(float)
    rows = np.roll(data[(data > 0).all(axis=1)], rng.integers(len(data)), axis=0)[:n]
    rows *= 10.0 ** (rng.choice([-3, -1, 1, 3], rows.shape) * (rng.random(rows.shape) < 0.02))
    return np.hsplit(rows, [len(inputs)])


def sample(kind, rng, n, outputs):
    shape = rng.integers(2**31), n, rng.integers(1, 4), outputs
    match kind:
        case Path():
            return with_slips(kind, rng, n)
        case "twelve orders":
            return over_twelve_orders(*shape)
        case "single precision":
            exact = awkward(rng.choice(["linear", "collinear", "sizes"]), *shape)
            return [each.astype(np.float32).astype(float) for each in exact]
        case "interpolated":
            x, y, _ = interpolated(shape[0])
            return x[:70], y[:70]
    return awkward(kind, *shape)


def attempt(fit, tau):
    try:
        found = fit(tau)
    except flp.SolverError:
        return None
    return found if found is not None and found.certified else None


def case(seed, number, kind):
    rng = np.random.default_rng([seed, number])
    x, y = sample(kind, rng, rng.integers(12, 45), rng.choice([1, 1, 2]))
    model = {
        "cost": rng.random() < 0.3,
        "rts": rng.choice(["vrs", "vrs", "crs"]),
        "rule": rng.choice(["adaptive", "paper"]),
        "trusted": rng.integers(0, len(x), rng.choice([0, 0, 2])),
    }
    return posed(x, y, **model), rng.choice([0.1, 0.5, 0.7, 0.8, 0.9, 0.99])


def outcomes(seed, number, kind):
    regression, tau = case(seed, number, kind)
    stated = attempt(lambda tau: quantile_regression(regression, tau, "HIGHS"), tau)
    found = []
    for method in (CuttingPlane, OneInput if regression.has_one_input else InteriorPoint):
        fit = method(regression).fit
        near = attempt(fit, (1 + tau) / 2)  # so that hot starts are tried too
        if method is InteriorPoint:
            fit = partial(fit, near=near)
        ours = attempt(fit, tau)
        if ours is None:
            outcome = "not certified"
        elif stated is None:
            outcome = "certified, where the statement is not"
        else:
            scale = max(stated.objective, regression.least_loss(tau))
            excess = (ours.objective - stated.objective) / scale
            # Both are envelopes, and so feasible. The one with the higher loss is not optimal.
            outcome = "WRONG" if excess > 1e-6 else "equal" if excess >= -1e-6 else "lower"
        found.append((method.__name__, outcome, kind, number))
    return found


def screening(seed, number, kind):
    rng = np.random.default_rng([seed, number, 1])
    x, y = sample(kind, rng, rng.choice([300, 700]), rng.integers(1, 3))
    if rng.random() < 0.4:
        x, y = (np.ceil(each / each.mean(axis=0) * rng.choice([5, 10])) for each in (x, y))
    model = {"cost": rng.random() < 0.3, "rts": rng.choice(["vrs", "vrs", "crs"])}
    try:
        review = flp.screen(x, y, taus=[0.7, 0.8, 0.9, 1], **model).review
        outcome = "all scored" if (review["efficiency"] > 0).all() else "WRONG"
    except flp.FrontierError as error:
        outcome = str(error)[:50]
    return [("screen", outcome, kind, number)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--samples", type=int, default=4_000)
    parser.add_argument("--screenings", type=int, default=400)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--data", type=Path, help="the folder of real data sets")
    options = parser.parse_args()
    kinds = KINDS + [options.data / f"{name}.csv" for name in PANELS if options.data]
    jobs = [
        delayed(job)(options.seed, number, kinds[number % len(kinds)])
        for job, count in [(outcomes, options.samples), (screening, options.screenings)]
        for number in range(count)
    ]
    found = [each for result in Parallel(n_jobs=-1)(jobs) for each in result]
    for (method, outcome), count in sorted(Counter(each[:2] for each in found).items()):
        cases = [each[2:] for each in found if each[:2] == (method, outcome)]
        counts = dict(Counter(Path(kind).stem for kind, _ in cases))
        details = (
            ""
            if outcome in ("equal", "all scored")
            else f" {counts}, first {[n for _, n in cases[:5]]}"
        )
        print(f"{method:8} {outcome}: {count:,}{details}")
    raise SystemExit(any(outcome == "WRONG" for _, outcome, *_ in found))


if __name__ == "__main__":
    main()
