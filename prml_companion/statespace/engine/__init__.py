"""The Kalman recursions."""
