"""The DEA family: frontiers that envelop every unit, and measures of who shapes them."""
