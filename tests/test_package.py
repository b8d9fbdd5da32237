"""What holds for every file, every public name and every result."""

import ast
import inspect
import subprocess
import sys
from functools import cached_property
from graphlib import TopologicalSorter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpydoc.docscrape import NumpyDocString

import frontier_lp as flp
from frontier_lp.charts.style import new_figure
from frontier_lp.results import Result
from frontier_lp.solvers.distance import DistanceSolver
from tests.shared import ROOT, data_of

PUBLIC = {name: getattr(flp, name) for name in flp.__all__ if name != "plots"}
PUBLIC |= {f"plots.{name}": getattr(flp.plots, name) for name in flp.plots.__all__}
FUNCTIONS = [name for name, it in PUBLIC.items() if inspect.isfunction(it)]
CLASSES = [
    name for name, it in PUBLIC.items() if inspect.isclass(it) and not issubclass(it, Exception)
]

DATA = flp.simulate(40, noise=0.05, seed=1)
X, Y = DATA.x, DATA.y
WITH_A_FRONTIER = {
    "dea": lambda x, y: flp.dea(x, y),
    "super_efficiency": lambda x, y: flp.super_efficiency(x, y),
    "remove_influential": lambda x, y: flp.remove_influential(x, y),
    "order_m": lambda x, y: flp.order_m(x, y),
    "bootstrap": lambda x, y: flp.bootstrap(x, y, draws=20),
    "sdea": lambda x, y: flp.sdea(x, y, tau=0.9),
    "cnls": lambda x, y: flp.cnls(x, y),
    "stoned": lambda x, y: flp.stoned(x, y),
    "screen": lambda x, y: flp.screen(x, y),
    "smooth_frontier": lambda x, y: flp.smooth_frontier(x, y),
}
METHODS = WITH_A_FRONTIER | {
    "remove_dominant": lambda x, y: flp.remove_dominant(x, y),
    "second_stage": lambda x, y: flp.second_stage(x, y, "~ z", {"z": range(40)}, draws=20),
    "malmquist": lambda x, y: flp.malmquist(x, y, unit=[*range(20)] * 2, time=[0] * 20 + [1] * 20),
    "wilson_influence": lambda x, y: flp.wilson_influence(x, y),
    "data_cloud": lambda x, y: flp.data_cloud(x, y),
    "sdea_path": lambda x, y: flp.sdea_path(x, y, taus=[0.8, 0.9]),
    "screen_groups": lambda x, y: flp.screen_groups(x, y, [0, 1] * 20),
    "compare": lambda x, y: flp.compare(x, y),
}


def test_no_files_import_each_other_even_for_annotations():
    files = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "frontier_lp").rglob("*.py")
    }
    imports = {name: set() for name in files}
    for name, path in files.items():
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                inner = {f"{node.module}.{each.name}" for each in node.names}
                imports[name] |= {it if it in files else node.module for it in inner} & files.keys()
    assert "frontier_lp.screening.records" in imports["frontier_lp.screening.screen"]
    TopologicalSorter(imports).prepare()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_explains_each_parameter_and_shows_an_example(name):
    signature, doc = inspect.signature(PUBLIC[name]), NumpyDocString(inspect.getdoc(PUBLIC[name]))
    described = {it.strip() for each in doc["Parameters"] for it in each.name.split(",")}
    assert described == set(signature.parameters)
    assert doc["Returns"] or signature.return_annotation is None
    assert any(line.startswith(">>>") for line in doc["Examples"])
    assert max(len(str(each)) for each in signature.parameters.values()) < 100


@pytest.mark.parametrize("name", CLASSES)
def test_a_result_explains_each_member_and_shows_an_example(name):
    kind = PUBLIC[name]
    assert any(line.startswith(">>>") for line in NumpyDocString(inspect.getdoc(kind))["Examples"])
    members = inspect.getmembers(
        kind, lambda it: callable(it) or isinstance(it, property | cached_property)
    )
    assert [each for each, it in members if each[0] != "_" and not inspect.getdoc(it)] == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: flp.sdea(X, Y, tau=0.9, cost="no"), "cost must be True or False, not 'no'"),
        (lambda: flp.cnls(X, Y, rts="nirs"), "rts must be one of 'vrs', 'crs'"),
        (lambda: flp.convex_expectile(X, Y, tau="high"), "tau must be a number"),
        (lambda: flp.screen(X, Y, solver=1), "solver must be text or None, not 1"),
        (
            lambda: flp.sfa("y ~ x", {"x": X, "y": Y}, time=pd.Series(Y)),
            "time must be text or None, not a whole Series.",
        ),
        (lambda: flp.compare(X, Y, translog=None), "translog must be True or False"),
        (lambda: flp.simulate(10.5), "n must be a whole number"),
    ],
)
def test_an_option_of_the_wrong_kind_is_refused(call, message):
    with pytest.raises(flp.DataError, match=message):
        call()


@pytest.mark.parametrize("method", METHODS)
def test_a_result_is_shown_without_fitting_and_has_a_report(method, monkeypatch, tmp_path):
    result = METHODS[method](X, Y)
    assert isinstance(result, Result)
    with monkeypatch.context() as patched:
        patched.delattr(DistanceSolver, "solve")
        patched.delattr("frontier_lp.parametric.optimise.multistart.maximise")
        assert repr(result) == result.summary()
        assert "<table" in result._repr_html_()
    flp.write_report(result, tmp_path / "report.html")
    assert result.title.replace("'", "&#39;") in (tmp_path / "report.html").read_text("utf-8")
    page = data_of(tmp_path / "report.html")
    columns = [it for table in [page["units"], *page["listings"]] for it in table["columns"]]
    assert [it["name"] for it in columns if not it["about"]] == []
    if method in WITH_A_FRONTIER:
        _, *groups = flp.plots.frontier(result, new_figure().subplots()).get_lines()
        groups = [each for each in groups if not each.get_label().startswith("to check")]
        assert sum(len(each.get_xdata()) for each in groups) == len(Y)


@pytest.mark.parametrize("method", METHODS)
def test_polars_gives_what_pandas_does(method):
    x, y = pl.DataFrame({"x1": X["x1"].to_numpy()}), pl.Series("y", Y.to_numpy())
    pd.testing.assert_frame_equal(
        METHODS[method](x, y).to_frame(), METHODS[method](X, Y).to_frame()
    )


def test_polars_columns_are_matched_by_name():
    data = flp.simulate(30, inputs=2, seed=1)
    x = pl.DataFrame(data.x.to_dict("list"))
    fit = flp.sdea(x, data.y.to_numpy(), tau=0.9)
    np.testing.assert_allclose(fit.predict(x.select("x2", "x1")), fit.fitted)


@pytest.mark.parametrize(
    "code", ["import frontier_lp.plots", "import frontier_lp as f; f.plots.skew"]
)
def test_the_plots_load_in_a_fresh_process(code):
    subprocess.run([sys.executable, "-c", code], check=True)
