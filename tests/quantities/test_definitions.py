"""The quantities against their definitions: sums over messages, integrals, sampling, identities."""

import itertools
import random
import statistics
from fractions import Fraction
from math import comb, prod

import pytest
from numbers_for_tests import close, mp, mpf

import exactbeta as xb

PRIORS = [(Fraction(1, 2), Fraction(1, 2)), (1, 1), (Fraction(7, 3), Fraction(2, 5))]


def sequential_probability(message, a, b):
    """The product of the predictions made along the way."""
    counts, chance = [Fraction(b), Fraction(a)], Fraction(1)
    for outcome in message:
        chance *= counts[outcome] / sum(counts)
        counts[outcome] += 1
    return chance


def chance(message, p):
    return prod(p if outcome else 1 - p for outcome in message)


def best_chance(message):
    return chance(message, Fraction(sum(message), len(message)))


@pytest.mark.parametrize("a, b", PRIORS)
@pytest.mark.parametrize("p", [Fraction(0), Fraction(1, 3), Fraction(9, 10), Fraction(1)])
@pytest.mark.parametrize("n", [1, 2, 7])
def test_means_over_all_messages(n, p, a, b):
    messages = [m for m in itertools.product((0, 1), repeat=n) if chance(m, p)]

    def mean_log(of):
        return mp.fsum(mpf(chance(m, p)) * mp.log(mpf(of(m))) for m in messages)

    def coded(message):
        return sequential_probability(message, a, b)

    assert close(xb.expected_code_length(n, p, a, b), -mean_log(coded))
    assert close(xb.redundancy(n, p, a, b), mean_log(lambda m: chance(m, p) / coded(m)))
    assert close(xb.expected_regret(n, p, a, b), mean_log(lambda m: best_chance(m) / coded(m)))
    assert close(xb.binomial_entropy(n, p), -mean_log(lambda m: comb(n, sum(m)) * chance(m, p)))
    for message in messages[:3]:
        k, length = sum(message), -mp.log(mpf(coded(message)))
        assert xb.sequence_probability(k, n, a, b).exact().fraction() == coded(message)
        assert close(xb.regret(k, n, a, b), length + mp.log(mpf(best_chance(message))))
        extra = length + mp.log(mpf(chance(message, p)))
        assert close(xb.pointwise_redundancy(k, n, p, a, b), extra)


@pytest.mark.parametrize("n", [1, 2, 5, 9])
def test_minimax_regret_normalises_the_best_codes(n):
    total = sum(map(best_chance, itertools.product((0, 1), repeat=n)))
    assert close(xb.minimax_regret(n), mp.log(mpf(total)))


@pytest.mark.parametrize("a, b", [(2, 3), (Fraction(7, 2), Fraction(5, 2)), (12, Fraction(9, 4))])
def test_integrals(a, b):
    def kernel(x):
        return x ** (mpf(a) - 1) * (1 - x) ** (mpf(b) - 1)

    def mean(f, upto=1):
        return mp.quad(lambda x: f(x) * kernel(x), [0, upto]) / scale

    def h(x):
        return -x * mp.log(x) - (1 - x) * mp.log(1 - x) if 0 < x < 1 else 0

    def log_density(x):
        return mp.log(kernel(x) / scale) if 0 < x < 1 else 0

    scale = mp.quad(kernel, [0, 1])
    m = mean(lambda x: x)
    assert close(xb.beta(a, b), scale)
    assert close(xb.cdf("0.3", a, b), mean(lambda x: 1, mpf("0.3")))
    assert close(xb.variance(a, b), mean(lambda x: (x - m) ** 2))
    assert close(xb.expected_entropy(a, b), mean(h))
    assert close(xb.mutual_information(a, b), h(m) - mean(h))
    assert close(xb.differential_entropy(a, b), -mean(log_density))
    assert close(xb.information_gain(1, a, b), mean(lambda x: x / m * mp.log(x / m)))
    assert close(xb.kl(a, b, 2, 1), mean(lambda x: log_density(x) - mp.log(2 * x)))
    counts = [comb(3, k) * mean(lambda x, k=k: x**k * (1 - x) ** (3 - k)) for k in range(4)]
    messages = -mp.fsum(c * mp.log(c / comb(3, k)) for k, c in enumerate(counts))
    assert close(xb.cumulative_information(3, a, b), messages - 3 * mean(h))


def test_fisher_length_is_the_integral_of_the_root():
    length = mp.quad(lambda p: 1 / mp.sqrt(p * (1 - p)), [0, mpf("0.3")])
    assert close(xb.fisher_length("0.3"), length, 25)


def test_posterior_against_a_rejection_sampler():
    draw, kept = random.Random(1), []
    while len(kept) < 8000:
        rate = draw.random()
        if sum(draw.random() < rate for _ in range(8)) == 6:
            kept.append(rate)
    posterior = xb.Beta(1, 1).update(heads=6, tails=2)
    assert float(posterior.mean()) == pytest.approx(statistics.mean(kept), abs=0.006)
    assert float(posterior.std()) == pytest.approx(statistics.stdev(kept), abs=0.005)
    assert float(posterior.median()) == pytest.approx(statistics.median(kept), abs=0.008)
    low, high = map(float, posterior.interval("0.9"))
    assert statistics.mean(low < rate < high for rate in kept) == pytest.approx(0.9, abs=0.012)


@pytest.mark.parametrize("a, b", [*PRIORS, ("1e-9", "1e30"), ("pi", "1e12")])
def test_mutual_information_is_the_mean_gain(a, b):
    gains = xb.mean(a, b) * xb.information_gain(1, a, b)
    gains += xb.mean(b, a) * xb.information_gain(0, a, b)
    assert gains.digits(40) == xb.mutual_information(a, b).digits(40)
    assert gains.digits(40) == xb.cumulative_information(1, a, b).digits(40)


def test_the_probabilities_of_all_messages_sum_to_one():
    total = sum(xb.binomial(40, k) * xb.sequence_probability(k, 40) for k in range(41))
    assert total.digits(60) == "1." + "0" * 59
    assert total.exact().fraction() == 1


@pytest.mark.parametrize("n", [5, 700, "1e5", "1e40"])
@pytest.mark.parametrize("p", ["1/3", "1e-50", "3/n", "1/sqrt(n)"])
def test_redundancy_is_symmetric(n, p):
    values = [xb.evaluate(f"redundancy(n,{rate})", n=n).digits(40) for rate in (p, f"1-{p}")]
    assert values[0] == values[1]
