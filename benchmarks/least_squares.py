"""CPU time of CNLS and convex expectiles by constraint generation, beside the whole cvxpy model.

python benchmarks/least_squares.py [--units 300]
"""

import argparse
from functools import partial

import numpy as np
from timing import timed

import frontier_lp as flp

CASES = [
    ("CNLS, 1 input", 1, flp.cnls),
    ("CNLS, 3 inputs", 3, flp.cnls),
    (
        "expectile at 0.9, 2 inputs, a slope bound",
        2,
        partial(flp.convex_expectile, tau=0.9, slopes={"x1": (0.5, 1.5)}),
    ),
]


def sample(n, inputs):
    data = flp.simulate(n, inputs=inputs, noise=0.1, seed=0)
    return data.x, data.y


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--units", type=int, default=300)
    n = parser.parse_args().units
    flp.cnls(*sample(10, 1))
    for label, inputs, method in CASES:
        job = partial(method, *sample(n, inputs))
        ours, generated = timed(job, 3)
        theirs, whole = timed(partial(job, solver="CLARABEL"), 1)
        print(
            f"{label}, n = {n}: {ours:.2f} s, whole model {theirs:.1f} s, "
            f"{theirs / ours:.0f} times as fast (target 10 at n = 300)\n"
            f"  losses differ by {abs(generated.objective / whole.objective - 1):.0e} and "
            f"fitted values by at most {np.abs(generated.fitted / whole.fitted - 1).max():.0e}",
            flush=True,
        )
    for inputs in (1, 3):
        seconds, fit = timed(partial(flp.cnls, *sample(1_000, inputs)), 1)
        print(f"CNLS, n = 1,000, inputs = {inputs}: {seconds:.1f} s, gap {fit.gap:.0e}")


if __name__ == "__main__":
    main()
