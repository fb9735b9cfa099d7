"""The products, reflections and roots of this package in compiled form, for small matrices."""
