"""Find the records to check, then score the farms without those that proved wrong."""

from pathlib import Path

import frontier_lp as flp

farms = flp.read_table(Path(__file__).with_name("farms.csv"), id="farm")
inputs, output = farms[["land", "labour"]], farms["milk"]

review = flp.screen(inputs, output).review
print(review.loc[review["flagged"], "reason"].to_string())

final = flp.screen(inputs, output, exclude=["F017", "F042", "F084", "F103"])
print(f"\nMedian efficiency without the four wrong records: {final.efficiency.median():.0%}")
final.to_excel("farms.xlsx")
flp.write_report(final, "farms.html")
