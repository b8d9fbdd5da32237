"""The mean squared errors in Tables I and II of Boyd, Docken and Ruggiero (2016).

They are for comparison alone. Each list is in thousandths and in the order of `paper_cells`.
"""

import pandas as pd

# fmt: off
_LIKELIHOOD = [
    28, 32, 6, 15, 30, 36, 53, 51,  5, 23, 13, 3, 43, 15, 35, 32,  8, 11, 14, 5, 36, 28, 44, 15,
    12, 6, 12, 64, 38, 34, 58, 12,  38, 11, 7, 9, 34, 88, 4, 28,  33, 6, 6, 6, 9, 10, 17, 13,
]
_DEA_ON_INLIERS = [
    25, 19, 8, 8, 17, 45, 39, 32,  8, 2, 8, 3, 31, 19, 8, 8,  5, 2, 4, 3, 8, 19, 11, 15,
    12, 9, 18, 4, 54, 28, 25, 12,  8, 7, 7, 6, 7, 14, 8, 33,  3, 4, 4, 3, 10, 4, 9, 5,
]
# fmt: on

PRINTED = pd.DataFrame({"paper's rule": _LIKELIHOOD, "DEA on inliers": _DEA_ON_INLIERS}) / 1000
