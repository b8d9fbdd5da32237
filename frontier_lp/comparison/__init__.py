"""The estimators side by side."""
