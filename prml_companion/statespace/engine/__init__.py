"""The Kalman recursions.

``passes`` is the way in. It cuts a batch into jobs, and gives each to the ``compiled`` recursions
or to the ``plain`` ones, which take the same steps in NumPy and in any number of digits.
"""
