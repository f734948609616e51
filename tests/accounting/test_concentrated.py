"""zCDP against closed forms and numerical integrals."""

import math

import gymnasium as gym
import numpy as np
import pytest
from scipy import integrate, optimize, stats

import ldp_envs
from ldp_envs import Guarantee
from ldp_envs.accounting import Release
from ldp_envs.accounting.concentrated import zcdp_epsilon
from ldp_envs.mechanisms import Gaussian, Laplace


def exact_gaussian_epsilon(rho, delta):
    mu, cdf = math.sqrt(2 * rho), stats.norm.cdf
    return optimize.brentq(
        lambda e: cdf(mu / 2 - e / mu) - math.exp(e) * cdf(-mu / 2 - e / mu) - delta, 0, 600
    )


@pytest.mark.parametrize("order", [1.5, 4])
def test_rho_is_the_renyi_divergence_of_the_noise_over_its_order(order):
    mechanism = Gaussian(rho=0.3, low=-1, high=2)
    p, q = (stats.norm(end, mechanism.sigma).logpdf for end in (-1, 2))
    moment, _ = integrate.quad(lambda x: np.exp(order * p(x) + (1 - order) * q(x)), -80, 80)
    assert math.log(moment) / (order - 1) / order == pytest.approx(0.3)
    assert mechanism.privatize(np.zeros(20_000), 0).std() == pytest.approx(3 / 0.6**0.5, rel=0.02)


@pytest.mark.parametrize("delta", [1e-3, 1e-9])
@pytest.mark.parametrize("rho", [1e-3, 0.5, 100])
def test_conversions_to_epsilon(rho, delta):
    exact = exact_gaussian_epsilon(rho, delta)
    assert exact <= Release.from_rho("reward", rho, delta, gaussian=True).epsilon <= exact * 1.00002
    general = Release.from_rho("reward", rho, delta).epsilon
    assert exact < general < rho + 2 * math.sqrt(rho * math.log(1 / delta))

    def log_delta(a):  # Canonne, Kamath and Steinke state it as a δ for each ε
        return (a - 1) * (a * rho - general) - math.log(a - 1) + a * math.log1p(-1 / a)

    least = optimize.minimize_scalar(log_delta, bounds=(1.0001, 1e4)).fun
    assert delta * 0.999 < math.exp(least) <= delta


def test_guarantees_report_rho_where_it_applies():
    def rho(**privacy):
        return ldp_envs.guarantee(gym.make("PrivateBandit-v0", **privacy)).rho

    assert rho(mechanism=Gaussian(rho=0.02)) == pytest.approx(0.02)
    assert rho(mechanism="gaussian", delta=1e-5) == pytest.approx(0.5 / 3.730632**2)
    assert rho(mechanism=Laplace(0.4)) == pytest.approx(0.08)
    assert rho(trust="shuffle", delta=1e-5) == rho(epsilon=math.inf) == math.inf
    assert rho(mechanism=Gaussian(rho=math.inf)) == math.inf


@pytest.mark.parametrize("gaussian", [False, True])
@pytest.mark.parametrize(("trust", "rho"), [("local", 0.3), ("central", 0.9)])
def test_rho_adds_up_and_a_group_costs_its_square(trust, rho, gaussian):
    each = Guarantee((Release.from_rho("reward", 0.1, gaussian=gaussian),), trust)
    assert "ρ = 0.1." in str(each)
    assert each.repeated(3).rho == pytest.approx(rho)
    convert = exact_gaussian_epsilon if gaussian else zcdp_epsilon
    assert each.repeated(3).epsilon_at(1e-8) == pytest.approx(convert(rho, 1e-8), rel=1e-5)


@pytest.mark.parametrize(
    "arguments", [{}, {"epsilon": 1, "rho": 1}, {"rho": 0}, {"rho": "1"}, {"rho": 50}]
)
def test_a_bad_rho_is_named(arguments):
    with pytest.raises(ValueError, match="rho"):
        Gaussian(**arguments)
