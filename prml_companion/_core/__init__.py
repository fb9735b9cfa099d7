"""What every other folder uses: validation, immutability, special functions and base classes."""
