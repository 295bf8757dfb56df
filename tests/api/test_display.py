"""What the prompt, a notebook and pytest show."""

import math
import subprocess
import sys
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel

import exactbeta as xb
from exactbeta.support import limits
from exactbeta.support.work import WORK, scope


def test_a_real_shows_its_digits_or_else_its_expression():
    assert repr(xb.mean(751, 251)) == "0.749500998003992015968063872255"
    assert repr([xb.Real(3), xb.Real("0.95"), xb.floor("7/2")]) == "[3, 0.95, 3]"
    assert repr(xb.log(xb.sin(4))) == "Real('log(sin(4))')"
    with scope():
        assert repr(xb.evaluate("sum(sin(k^2), k=1..1e8)")).startswith("Real('sum(")
        assert WORK.spent < 50 * limits.DISPLAY_WORK


def test_a_long_table_shows_its_first_rows():
    shown = repr(xb.table("1/(n-2)", "n=1..1e9", digits=2)).splitlines()
    assert [line.split() for line in shown[1:3]] == [["1", "-1.0"], ["2", "invalid"]]
    assert shown[-1].startswith("... 20 rows of 1000000000")
    assert "rows of" not in repr(xb.table("a*b", ["a=1..2", "b=1..3"], pivot="b"))
    assert "regime" in repr(xb.golden("beta", count=30))


def test_users_text_stays_text():
    page = xb.table("n as <b>$x$", "n=1")._repr_html_()
    assert "<b>" not in page and "<code>&lt;b&gt;$x$</code>" in page


def test_counts_print_whole_and_still_verify(cli):
    columns = "binomial_quantile(1/2,n,1/2)", "floor(n/3)+1", "n+1"
    assert next(iter(xb.table(columns, "n=10..13", digits=4))) == ["10", "5", "4", "11.00"]
    assert cli("eval", "least(n^2>1e6, n=1..inf)", "--digits", 2).out == "1.0e3\n"
    xb.table(columns, "n=10..13", digits=4).write("new.csv")
    Path("old.csv").write_text(Path("new.csv").read_text().replace("10,5,4,", "10,5.000,4.000,"))
    assert xb.verify("new.csv") and xb.verify("old.csv")


def test_pytest_is_told_why():
    Path("test_it.py").write_text(
        "import math, exactbeta as xb\n"
        "def test_proof(): assert xb.prove('log(n) < n/3 + 0*sqrt(n+1000)', 'n=1..inf')\n"
        "def test_audit(): assert xb.audit('exp(x)', lambda x: math.exp(x)*1.001, count=20)\n"
        "def test_check(): assert xb.check('harmonic(n)', claim='log(n)', error='1/n')\n"
    )
    out = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True
    ).stdout
    for words in "It fails at n = 2", "rows fail; the worst has an error of", "disproved: harm":
        assert words in out


CELLS = {
    "xb.mean(751, 251)": ("text/plain", "0.7495009980"),
    "xb.Beta(751, 251).hdi()": ("text/plain", "0.7225624529"),
    "xb.beta('1/2', '1/2').exact()": ("text/latex", r"\pi"),
    "xb.table('entropy', 'p=0..1:1/4')": ("text/html", "0.6931471805"),
    "xb.posterior(750, 1000)": ("text/html", "highest-density"),
    "xb.prove('log(n) < n', 'n=1..inf')": ("text/html", "proved: log(n) &lt; n"),
    "xb.expand('harmonic(n)', 1)": ("text/latex", r"\gamma"),
    "xb.check('1/(n+1)', claim='1/n', error='1/n^2')": ("text/html", "<table>"),
    "xb.audit('exp(x)', math.exp, count=9)": ("text/html", "correctly rounded"),
    "xb.table('entropy', 'p=0..1:1/4').plot()": ("image/png", "iVBOR"),
}


@pytest.mark.slow
def test_in_a_real_notebook_kernel(tmp_path, monkeypatch):
    for name in "IPYTHONDIR", "JUPYTER_RUNTIME_DIR":
        monkeypatch.setenv(name, str(tmp_path))
    manager, client = start_new_kernel(startup_timeout=180)
    try:
        client.execute_interactive("import math, exactbeta as xb")
        for cell, (kind, words) in CELLS.items():
            messages = []
            client.execute_interactive(cell, output_hook=messages.append)
            [shown] = (x["content"]["data"] for x in messages if x["msg_type"] == "execute_result")
            assert words in shown[kind] and " object at " not in shown["text/plain"], cell
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_plot_without_a_path_returns_the_figure():
    check = xb.check("1/(n+1)", claim="1/n", error="1/n^2")
    assert len(check.plot().axes) == 2
    assert xb.audit("exp(x)", math.exp, count=9).plot().axes
    assert not [*Path().iterdir()]
