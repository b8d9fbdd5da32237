"""How far several columns of efficiencies agree."""

import numpy as np
import pandas as pd

_DECIMALS = 8  # efficiencies that differ by less are tied


def percentiles(efficiency: pd.DataFrame) -> pd.DataFrame:
    """Each unit's place from 0 (worst) to 100, under each method that tells units apart."""
    rounded = efficiency.round(_DECIMALS)
    ranks = rounded.loc[:, rounded.nunique() > 1].rank()
    return 100 * (ranks - 0.5) / ranks.count()


def shared_tenth(places: pd.DataFrame, *, best: bool) -> pd.DataFrame:
    """For each pair of methods, the share of the best or worst tenth that both put there.

    Units tied across the cut share the places that are left.
    """
    size = max(round(len(places) / 10), 1)
    first, last = (places.rank(method=tie, ascending=not best) for tie in ("min", "max"))
    member = ((size - first + 1) / (last - first + 1)).clip(0, 1).fillna(0).to_numpy()
    shared = np.minimum(member[:, :, None], member[:, None, :]).sum(axis=0) / size
    return pd.DataFrame(shared, places.columns, places.columns)
