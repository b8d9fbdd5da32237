"""Choosing τ, and giving each unit a verdict."""
