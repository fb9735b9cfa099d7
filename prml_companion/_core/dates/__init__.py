"""From a pandas index to even steps: ``parsing`` reads the dates (``numerals`` those written as
numbers), ``clocks`` offers ways to count time, ``grid`` chooses one, and ``axis`` suits the result
to a plot. These modules import pandas, so import them only for its objects.
"""
