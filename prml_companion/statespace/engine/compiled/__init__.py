"""The recursions, compiled by Numba.

A Gaussian is held as its mean plus a sum of independent *sources*. Each row of a matrix is one
source and each column one variable, so ``rows.T @ rows`` is the covariance. Reflections that mix
the rows leave it unchanged, and bring the rows to a triangular form from which conditionals can be
read. No covariance is ever subtracted or inverted. *Diffuse* sources have infinite variance, and
are kept apart from the *finite* ones.
"""
