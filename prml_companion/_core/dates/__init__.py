"""From a pandas index to even steps: ``parsing`` reads the dates, ``clocks`` offers ways to count
time, and ``grid`` chooses one. These modules import pandas, so import them only for its objects.
"""
