"""The methods that are compared: their keys in tables, and their names in sentences."""

TITLES = {
    "dea": "DEA",
    "dea_wilson": "DEA after Wilson's removal",
    "sdea": "SDEA",
    "half_normal": "the half-normal frontier",
    "skew_normal": "the skew-normal frontier",
}
