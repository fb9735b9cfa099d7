"""The multivariate Gaussian, its algebra and the factorisations behind it."""
