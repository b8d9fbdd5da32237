"""Production analysis with asymmetric noise."""
