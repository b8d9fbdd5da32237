"""The largest sample that each method of the DEA family takes."""

from frontier_lp.data.limits import require_within
from frontier_lp.data.sample import Sample

# Each limit admits the largest samples that users bring, and refuses at once a job that would
# run for hours or fill the memory.
MOST_VARIABLES = 100
MOST_VALUES = 5_000_000
MOST_STATED_UNITS = 3_000
MOST_INFLUENCE_ENTRIES = 10_000_000
MOST_PARTIAL_UNITS = 200_000
MOST_RATED_UNITS = 200_000
MOST_TABULATED_RATERS = 10_000
MOST_DRAWN_SCORES = 50_000_000
MOST_REFIT_PRODUCTS = 200_000_000_000

_FEW_TERMS = 20  # with fewer, a refit takes about as long: its time goes on the normal tails
_SPLIT = "Split the sample into groups of comparable units."


def require_scorable(sample: Sample) -> None:
    variables = sample.n_variables
    require_within(
        "inputs and outputs for the DEA family",
        variables,
        MOST_VARIABLES,
        "With so many, nearly every unit is efficient. Check that rows are units, or sum columns.",
    )
    require_within(
        f"units for the DEA family with {variables} variables",
        len(sample),
        MOST_VALUES // variables,
        f"Its time can grow with their square. {_SPLIT}",
    )


def require_statable(sample: Sample) -> None:
    require_within(
        "units for a named solver",
        len(sample),
        MOST_STATED_UNITS,
        "It solves one LP at a time, with every unit a column. Do without it.",
    )


def require_influence(sample: Sample) -> None:
    variables = sample.n_variables
    require_within(
        f"units for Wilson's influence with {variables} variables",
        len(sample),
        MOST_INFLUENCE_ENTRIES // variables**2,
        f"It holds an LP for each peer of each unit. {_SPLIT}",
    )


def require_partial(sample: Sample) -> None:
    require_within(
        "units for order-m or order-α",
        len(sample),
        MOST_PARTIAL_UNITS,
        f"They compare every pair of units. {_SPLIT}",
    )


def require_rated(sample: Sample) -> None:
    require_within(
        "units for cross-efficiency",
        len(sample),
        MOST_RATED_UNITS,
        f"Each unit rates every other. {_SPLIT}",
    )


def require_tabulated_ratings(sample: Sample) -> None:
    require_within(
        "units for a table of all the ratings",
        len(sample),
        MOST_TABULATED_RATERS,
        "Work out those that you need from the multipliers.",
    )


def require_draws(sample: Sample, draws: int) -> None:
    require_within(
        f"bootstrap draws for {len(sample):,} units",
        draws,
        MOST_DRAWN_SCORES // len(sample),
        "Each is a whole DEA, and its scores are kept. Ask for fewer.",
    )


def require_refits(rows: int, terms: int, draws: int) -> None:
    require_within(
        f"draws for a regression of {rows:,} rows on {terms:,} terms",
        draws,
        MOST_REFIT_PRODUCTS // (rows * max(terms, _FEW_TERMS) ** 2),
        "Each is a whole fit. Ask for fewer, or use fewer terms or categories.",
    )
