"""Maximum likelihood: the statistics of data, and the iterations behind each ``fit``."""
