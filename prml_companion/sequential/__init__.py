"""Estimation from data that arrive in pieces (PRML section 2.3.5)."""
