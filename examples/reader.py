"""One cell of Table I in Boyd, Docken and Ruggiero (2016), over 50 draws in place of one."""

import pandas as pd

import frontier_lp as flp

errors = []
for seed in range(50):
    sample = flp.simulate(100, sigma_u=0.2, outlier_share=0.1, outlier_scale=0.2, seed=seed)
    frontiers = {
        "DEA": flp.dea(sample.x, sample.y).score * sample.y,
        "SDEA, the paper's rule": flp.screen(sample.x, sample.y, rule="paper").fitted,
    }
    errors.append({name: sample.mean_squared_error(each) for name, each in frontiers.items()})

print("Median of the frontier's mean squared error:")
print(pd.DataFrame(errors).median().round(3).to_string())
