"""Fitting a state-space model's parameters to data."""
