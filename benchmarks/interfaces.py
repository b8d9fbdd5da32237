"""Wall time of each command, and of each function outside the DEA family, small and large.

python benchmarks/interfaces.py [start] [commands] [functions] [--seed N]
"""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import wall_timed

import frontier_lp as flp

EXAMPLE = Path(__file__).parent.parent / "examples" / "farms.csv"
SIZES = [(100, 2), (2_000, 3), (50_000, 1)]


def table(n, inputs, seed):
    data = flp.simulate(n, inputs=inputs, noise=0.05, sizes="log-normal", seed=seed)
    errors = np.where(np.arange(n) % 97 == 3, 10, 1)
    return pd.DataFrame(data.x).assign(y=data.y * errors, year=np.arange(n) % 5)


def run(*arguments):
    command = [sys.executable, "-m", "frontier_lp", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)


def print_row(name, jobs):
    def cell(job):
        try:
            return f"{wall_timed(job)[0]:14.3f}"
        except flp.DataError:
            return f"{'refused':>14}"

    print(f"{name:24}", *map(cell, jobs), flush=True)


def print_header():
    print(f"{'s, by units and inputs':24}", *(f"{f'{n:,}, {m}':>14}" for n, m in SIZES))


def start(folder, _):
    columns = ["--inputs", "land,labour", "--outputs", "milk", "--id", "farm"]
    example = partial(run, "screen", EXAMPLE, *columns, "--out", folder / "out")
    print(f"--help: {wall_timed(partial(run, '--help'), 5)[0]:.2f} s (target 0.3)")
    print(f"the README's example: {wall_timed(example, 5)[0]:.2f} s (target 3)")


def commands(folder, tables):
    print_header()
    calls = []
    for data in tables:
        data.to_csv(path := folder / f"{len(data)}.csv", index=False)
        inputs = ",".join(data.columns[:-2])
        calls.append([path, "--inputs", inputs, "--outputs", "y", "--out", folder / "out"])
    for command in ("screen", "screen --by year", "dea", "dea --details --excel", "sfa", "compare"):
        print_row(command, [partial(run, *command.split(), *call) for call in calls])


def functions(folder, tables):
    print_header()
    pairs = [(data.iloc[:, :-2], data["y"]) for data in tables]
    screened = {}

    def screen(x, y):
        screened[len(x)] = flp.screen(x, y)

    for data in tables:
        data.to_csv(folder / f"{len(data)}.csv", index=False)
        data.to_excel(folder / f"{len(data)}.xlsx", index=False)
    jobs = {
        "read_table, CSV": lambda x, _: flp.read_table(folder / f"{len(x)}.csv"),
        "read_table, xlsx": lambda x, _: flp.read_table(folder / f"{len(x)}.xlsx"),
        "sdea": partial(flp.sdea, tau=0.9),
        "sdea and predict": lambda x, y: flp.sdea(x, y, tau=0.9).predict(x),
        "sdea and hyperplanes": lambda x, y: flp.sdea(x, y, tau=0.9).hyperplanes,
        "sdea_path": flp.sdea_path,
        "screen": screen,
        "its review": lambda x, _: screened[len(x)].review,
        "its write_report": lambda x, _: flp.write_report(screened[len(x)], folder / "r.html"),
        "its to_excel": lambda x, _: screened[len(x)].to_excel(folder / "r.xlsx"),
        "cnls, first 1,000": lambda x, y: flp.cnls(x[:1_000], y[:1_000]),
        "expectile, first 1,000": lambda x, y: flp.convex_expectile(x[:1_000], y[:1_000], tau=0.9),
        "stoned, first 1,000": lambda x, y: flp.stoned(x[:1_000], y[:1_000]),
        "sfa": lambda x, y: flp.sfa(flp.log_formula("y", list(x)), x.assign(y=y)).to_frame(),
    }
    warm = table(30, 2, 0)
    for name, job in jobs.items():
        if not name.startswith(("read", "its")):
            job(warm.iloc[:, :-2], warm["y"])  # imports are not timed
        print_row(name, [partial(job, *pair) for pair in pairs])


def main():
    parts = {"start": start, "commands": commands, "functions": functions}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    tables = [table(n, inputs, options.seed) for n, inputs in SIZES]
    flp.sdea(tables[1].iloc[:700, :2], tables[1]["y"][:700], tau=0.9)  # compiling is not timed
    with tempfile.TemporaryDirectory() as folder:
        for name in options.parts or parts:
            parts[name](Path(folder), tables)


if __name__ == "__main__":
    main()
