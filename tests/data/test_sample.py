import numpy as np
import pandas as pd
import pytest

from frontier_lp import DataError
from frontier_lp.data.sample import as_sample, typical_sizes


@pytest.fixture
def farms():
    index = pd.Index(["a", "b", "c"], name="farm")
    return pd.DataFrame({"land": [1, 2, 3], "cows": [4.0, 5, 6], "milk": [7.0, 8, 9]}, index)


def test_labels_come_from_whichever_argument_has_them(farms):
    sample = as_sample([1, 2, 3], farms.milk)
    assert list(sample.index) == ["a", "b", "c"]
    assert (sample.x.names, sample.y.names) == (("x",), ("milk",))
    assert as_sample(farms[["land", "cows"]], np.ones((3, 2))).y.names == ("y1", "y2")


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        (np.nan, "is missing"),
        (None, "is missing"),
        (np.inf, "is infinite"),
        ("many", "is the text 'many'"),
        (1e200, "is 1e\\+200"),
        (1 + 2j, "is not a real number"),
        (pd.Timestamp("2020-01-01"), "is not a real number"),
    ],
)
def test_a_bad_cell_is_named_by_row_and_column(farms, cell, said):
    farms["cows"] = pd.Series([4, cell, 6], farms.index, dtype=object)
    with pytest.raises(DataError, match=f"farm b, column 'cows' {said}"):
        as_sample(farms[["land", "cows"]], farms.milk)


def test_many_bad_cells_are_listed_and_counted():
    with pytest.raises(DataError, match=r"(?s)25 values.*row 9, column 'x'.*and 15 more"):
        as_sample(np.full(25, np.nan), np.ones(25))


def test_masked_and_nullable_cells_are_missing():
    for x in (np.ma.array([1, 2, 3], mask=[0, 1, 0]), pd.Series([1, None, 3], dtype="Int64")):
        with pytest.raises(DataError, match="row 1, column 'x' is missing"):
            as_sample(x, [1, 2, 3])


def test_mismatches_are_refused(farms):
    with pytest.raises(DataError, match="y has 2 rows but there are 3 units"):
        as_sample(farms.land, [1, 2])
    with pytest.raises(DataError, match="row labels of y differ"):
        as_sample(farms.land, farms.milk[::-1])
    with pytest.raises(DataError, match="at least 5, and the data have 3"):
        as_sample(farms.land, farms.milk, min_units=5)
    with pytest.raises(DataError, match="column 'land' twice"):
        as_sample(farms[["land", "land"]], farms.milk)


@pytest.mark.parametrize("x", [5, "land", None, [], np.ones((3, 2, 2))])
def test_what_is_no_table_is_refused(x):
    with pytest.raises(DataError, match=r"^x "):
        as_sample(x, [1, 2, 3])


def test_the_sample_does_not_share_memory_with_the_caller():
    x = np.array([1.0, 2, 3])
    sample = as_sample(x, x)
    x[0] = 9
    assert sample.x.values[0, 0] == 1


def test_typical_sizes_ignore_zeros():
    assert typical_sizes(np.array([[0, 0], [0, -2], [0, 4.0]])).tolist() == [1, 3]
