"""The batched envelope LPs and the HiGHS boundary. Arrays only, no labels."""
