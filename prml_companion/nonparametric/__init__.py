"""Densities and a classifier that keep the data in place of parameters (PRML 2.5)."""
