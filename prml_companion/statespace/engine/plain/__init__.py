"""The recursions in plain NumPy, on floats or on ``Decimal``: the place to start reading.

A Gaussian is held as its mean plus a sum of independent *sources* (see ``belief``). Each row of a
matrix is one source and each column one variable. Reflections that mix the rows leave the
covariance unchanged, and bring the rows to a triangular form from which conditionals can be read.
No covariance is ever subtracted or inverted.
"""
