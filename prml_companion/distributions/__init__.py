"""The families of chapter 2, one to a module, in the parameters of PRML."""
