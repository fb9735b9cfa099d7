"""Each family in SciPy's parameters."""

import numpy as np
from scipy import stats

TWINS = {
    "Bernoulli": lambda d: stats.bernoulli(d.p),
    "Binomial": lambda d: stats.binom(d.n, d.p),
    "BetaBinomial": lambda d: stats.betabinom(d.n, d.a, d.b),
    "Beta": lambda d: stats.beta(d.a, d.b),
    "Multinomial": lambda d: stats.multinomial(d.n, d.p),
    "DirichletMultinomial": lambda d: stats.dirichlet_multinomial(d.alpha, d.n),
    "Dirichlet": lambda d: stats.dirichlet(d.alpha),
    "Gamma": lambda d: stats.gamma(d.shape, scale=1 / d.rate),
    "Normal": lambda d: stats.norm(d.mean, d.var**0.5),
    "Gaussian": lambda d: stats.multivariate_normal(d.mean, d.cov),
    "StudentT": lambda d: stats.t(d.dof, d.loc, d.precision**-0.5),
    "MultivariateStudentT": lambda d: stats.multivariate_t(
        d.loc, np.linalg.inv(d.precision), d.dof
    ),
    "Wishart": lambda d: stats.wishart(d.dof, d.scale),
    "VonMises": lambda d: stats.vonmises(d.concentration, d.loc),
    "GeneralizedGaussian": lambda d: stats.gennorm(d.q, scale=np.power(2 * d.sigma2, 1 / d.q)),
}


def twin(distribution):
    return TWINS[type(distribution).__name__](distribution)


def scipy_logpdf(frozen):
    return frozen.logpdf if hasattr(frozen, "logpdf") else frozen.logpmf
