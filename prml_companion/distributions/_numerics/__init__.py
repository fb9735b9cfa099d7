"""Formulas that several families share, arranged so that nothing cancels or overflows."""
