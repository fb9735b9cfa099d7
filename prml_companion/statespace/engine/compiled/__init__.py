"""The recursions of ``plain``, compiled by Numba. ``run`` is the way in."""
