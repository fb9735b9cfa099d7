"""The families of chapter 2, one to a module, in the parameters of PRML.

A family's module holds its formulas and its conjugate update. ``_fitting`` holds the iterations
behind ``fit``, and ``_numerics`` the careful arithmetic that several families share.
"""
