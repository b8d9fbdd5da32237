"""Which estimator comes nearest the truth when a tenth of the units are outliers?"""

import frontier_lp as flp

sample = flp.simulate(300, inputs=2, outlier_share=0.1, seed=1)
comparison = flp.compare(sample.x, sample.y)
print(comparison.summary())

true_efficiency = sample.y / sample.frontier
errors = comparison.efficiency.sub(true_efficiency, axis=0)[~sample.outliers]
print("\nMean absolute error in the efficiency of the ordinary units:")
print(errors.abs().mean().round(3).to_string())
flp.write_report(comparison, "comparison.html")
