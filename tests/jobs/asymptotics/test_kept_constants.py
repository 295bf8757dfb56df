"""Parts of an expansion that have no closed form."""

import math

import pytest

import exactbeta as xb

LEAST = "min(gamma(x),1<=x<=2)"  # 0.885603194410888700278...: OEIS A030171


def test_an_extreme_is_written_as_itself():
    assert str(xb.expand(f"{LEAST}+1/n")) == f"{LEAST} + 1/n"
    result = xb.check(f"{LEAST}+1/n", "n=10", claim="0", error="1")
    assert (result.proved, result.constant, result.exact) == (True, "0.885603194410889", LEAST)
    assert xb.check(f"{LEAST}+1/(n+1)", "n=10", order=1, digits=3).fraction == -1


def test_equal_parts_cancel_and_others_do_not():
    assert str(xb.expand(f"{LEAST}+1/n-min(gamma(y),1<=y<=sqrt(4))")) == "1/n"
    result = xb.check(f"{LEAST}+1/n", "n=10", claim="min(2*gamma(x),1<=x<=2)", error="1")
    assert result.constant == "-0.885603194410889"


def test_a_mean_with_a_symbol_reads_back():
    def code_length(k):
        return math.lgamma(101) + math.log(math.pi) - math.lgamma(k + 0.5) - math.lgamma(100.5 - k)

    mean = sum(math.comb(100, k) * 0.25**k * 0.75 ** (100 - k) * code_length(k) for k in range(101))
    expected = mean + 100 * (0.25 * math.log(0.25) + 0.75 * math.log(0.75))
    text = str(xb.expand("redundancy(100,p)/n"))
    assert float(xb.evaluate(text, n=1, p="1/4")) == pytest.approx(expected, rel=1e-10)


def test_a_part_that_cannot_be_written_is_refused():
    with pytest.raises(xb.Refused, match="no expression stands for"):
        xb.expand(f"sum({LEAST}/(n+k), k=1..2)")


def test_a_term_that_may_be_zero_is_not_called_the_first_omitted():
    assert not xb.expand("1+(redundancy(100,p)-redundancy(100,1-p))/n", 0).is_sharp


def test_a_value_sees_only_the_variables_before_it():
    assert str(xb.expand("p/n+e", p="e", e=2)) == "2 + e()/n"
    assert str(xb.expand("p/n+e", e=2, p="e")) == "2 + 2/n"
    with pytest.raises(xb.InputError, match="only the variables before it"):
        xb.expand("p/n+a", p="a", a=2)
