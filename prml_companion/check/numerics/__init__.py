"""Evaluate expression trees on random draws. ``rules`` gathers every kind of node."""
