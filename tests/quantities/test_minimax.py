"""The minimax redundancy, its prior, and their certificate."""

from fractions import Fraction

import pytest
from conftest import process
from flint import arb, ctx, fmpq
from numbers_for_tests import cases, close, minimax_prior, mp

import exactbeta as xb
from exactbeta.capacity import certificate, priors, search
from exactbeta.capacity.equations import Prior
from exactbeta.support.errors import Unresolved
from exactbeta.support.work import MEMO, WORK, scope

BITS = 160


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, marks=[pytest.mark.slow] * ("(max(" in case["expression"]))
        for case in cases("minimax")
    ],
    ids=lambda case: case["expression"],
)
def test_known_values(case):
    found = xb.evaluate(case["expression"]).digits(int(case["digits"]))
    assert Fraction(found) == Fraction(case["value"])


def test_the_values_that_have_closed_forms():
    for n, ratio in enumerate(("1", "2", "17/8", "19/8")):
        assert close(xb.minimax_redundancy(n), mp.log(mp.mpmathify(ratio)))
    assert close(xb.minimax_mass(2, 2), mp.mpf(2) / 17)
    assert str(xb.minimax_rate(2, 2).exact()) == "1/2"


@pytest.mark.parametrize(("n", "atoms"), [(4, 3), (5, 4), (8, 4), (9, 5), (13, 5), (14, 6)])
def test_each_side_of_a_birth_or_a_split_against_an_iteration(n, atoms):
    """Blahut and Arimoto's iteration on a grid brackets the capacity of that grid."""
    np = pytest.importorskip("numpy")
    rates, counts = np.linspace(0, 1, 401)[:, None], np.arange(n + 1)
    ways = np.array([float(mp.binomial(n, k)) for k in range(n + 1)])
    chances = np.maximum(ways * rates**counts * (1 - rates) ** (n - counts), 1e-300)
    masses, entropies = np.full(401, 1 / 401), (chances * np.log(chances)).sum(axis=1)
    for _ in range(3000):
        excess = entropies - chances @ np.log(masses @ chances)
        masses *= np.exp(excess) / (masses @ np.exp(excess))
    assert masses @ excess - 1e-9 < float(xb.minimax_redundancy(n)) < excess.max() + 1e-5
    assert int(xb.minimax_atoms(n)) == atoms


def test_the_masses_add_up_and_the_rates_are_mirrored():
    assert xb.evaluate("sum(minimax_mass(j,40), j=1..minimax_atoms(40))").digits(25)[:5] == "1.000"
    both = "minimax_rate(3,40) + minimax_rate(minimax_atoms(40)-2,40)"
    assert close(xb.evaluate(both), 1)


def test_more_digits_after_fewer():
    for digits in 20, 50:
        assert close(xb.minimax_rate(2, 6), minimax_prior(6)[0], digits)


@pytest.fixture
def best():
    with scope(BITS + 140):
        yield search.polished(20, search.best_prior(20), BITS)


def test_the_best_prior_is_accepted(best):
    certificate.check_best(20, found := certificate.enclosed(20, best, BITS))
    assert found.atoms == int(xb.minimax_atoms(20))


@pytest.mark.parametrize("shift", ["1e-2", "1e-20", "1e-45"])
def test_a_moved_atom_or_mass_is_not_enclosed(best, shift):
    moved = Prior([best.rates[0] + arb(shift), *best.rates[1:]], best.masses)
    heavier = Prior(best.rates, [best.masses[0] + arb(shift), *best.masses[1:]])
    for wrong in moved, heavier:
        with pytest.raises(Unresolved, match="not enclosed"):
            certificate.enclosed(20, wrong, BITS)


@pytest.mark.parametrize("n", [5, 9, 14])
def test_a_solution_that_lacks_an_atom_is_refused(n):
    """The atoms that served one trial fewer still solve the equations, but are not the best."""
    with scope(BITS + 140):
        fewer = search.polished(n, search.best_prior(n - 1), BITS)
        assert fewer.atoms == int(xb.minimax_atoms(n)) - 1
        solution = certificate.enclosed(n, fewer, BITS)
        with pytest.raises(Unresolved, match="not proven to be the best"):
            certificate.check_best(n, solution)


class Hints(dict):
    read, write = dict.get, dict.__setitem__


def found_with(hints, n, monkeypatch):
    MEMO.clear()
    monkeypatch.setattr(WORK, "hints", hints)
    with ctx.workprec(120):
        return priors.prior_at(fmpq(n))


def test_a_hint_spares_the_search(monkeypatch):
    first = found_with(hints := Hints(), 30, monkeypatch)
    monkeypatch.setattr(search, "best_prior", None)
    assert found_with(hints, 30, monkeypatch).rates[0].overlaps(first.rates[0])


@pytest.mark.parametrize("text", ["", "x;y", "0.3;1 1", ";1 1", "nan;1 1", "2;-1 0", "1;2;3"])
def test_a_wrong_hint_changes_nothing(monkeypatch, text):
    prior = found_with(Hints({"minimax prior 6": text}), 6, monkeypatch)
    assert prior.atoms == 4 and abs(float(prior.rates[0]) - minimax_prior(6)[0]) < 1e-15


def test_the_disk_cache_keeps_the_prior(tmp_path):
    cache = {"EXACTBETA_CACHE": str(tmp_path / "cache")}
    assert process("eval", "minimax_atoms(30)", env=cache).status == 0
    kept = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"minimax prior 30" in kept


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("minimax_redundancy(1001)", 3, "only up to n = 1000"),
        ("minimax_atoms(1e30)", 3, "only up to n = 1000"),
        ("minimax_rate(5,6)", 2, "has only 4 atoms"),
        ("minimax_mass(0,6)", 2, "at least 1"),
    ],
)
def test_refusals(cli, text, status, message):
    result = cli("eval", text)
    assert result.status == status and message in result.err
