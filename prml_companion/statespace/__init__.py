"""Linear-Gaussian state-space models: filtering, smoothing and learning."""
