"""Whatever the text, only our own errors come out. EXACTBETA_FUZZ multiplies the rounds."""

import os
import random
from itertools import islice
from pathlib import Path

import pytest

import exactbeta as xb
from exactbeta.quantities import FUNCTIONS

ROUNDS = 400 * int(os.environ.get("EXACTBETA_FUZZ", 1))
LEAVES = [
    "0",
    "1",
    "2",
    "3",
    "7",
    "1/2",
    "1/3",
    "-1",
    "-5/2",
    "0.25",
    "1e-30",
    "1e30",
    "pi",
    "e",
    "inf",
    "-inf",
    "sqrt(2)",
    "1-1e-40",
]
SCRAPS = [
    *"()[]{}+-*/^,.:;=#'\"\\\t\n\r \0e_x%",
    "..",
    " as ",
    "1e999",
    "0x",
    "nan",
    "\u0663",
    "\u00b2",
    "\ud800",
    "9" * 5000,
    "null",
    "exact(",
]


def mutated(draw, text):
    for _ in range(draw.randrange(1, 4)):
        at = draw.randrange(len(text) + 1)
        text = (
            text[:at]
            + draw.choice(["", *SCRAPS, text[at - 9 : at]])
            + text[at + draw.randrange(4) :]
        )
    return text


def expression(draw, depth=2):
    if not depth or draw.random() < 0.3:
        return draw.choice(LEAVES)
    entry = draw.choice([entry for entry in FUNCTIONS.values() if entry.name != "unary -"])
    args = [expression(draw, depth - 1) for _ in entry.required]
    if entry.name.isidentifier():
        return f"{entry.name}({','.join(args)})"
    return f"({args[0]}){entry.name}({args[1]})"


def outcomes(action, seed, rounds=ROUNDS):
    """How many rounds succeeded and how many were rejected. Any other exception escapes."""
    counts = [0, 0]
    for index in range(rounds):
        try:
            action(random.Random(f"{seed} {index}"))
            counts[0] += 1
        except xb.ExactBetaError as error:
            assert "\n" not in str(error)
            counts[1] += 1
    return counts


def test_expressions_and_their_closed_forms():
    def action(draw):
        text = expression(draw)
        value = xb.evaluate(text)
        digits = value.digits(12)
        assert xb.evaluate(str(value.exact(2000))).digits(12) == digits, text

    assert min(outcomes(action, "values")) > ROUNDS // 10


def test_the_expression_parser():
    assert min(outcomes(lambda draw: xb.evaluate(mutated(draw, expression(draw))), "text")) > 5


def test_grids_and_numbers():
    def action(draw):
        grid = mutated(draw, "x=1,0x1.8p1,2^4..2^9:*2,0..1:0.25")
        list(islice(xb.table("x+1", grid, float=draw.choice([None, "binary32"])), 20))

    assert min(outcomes(action, "grids")) > 5


@pytest.mark.parametrize("format", ["csv", "json", "json-columns", "jsonl"])
def test_table_files(format):
    tables = [
        xb.table(["beta", "exact(a/b) as r"], ["a=1..2", "b=1/2,3"], digits=5, pivot=pivot).text(
            format
        )
        for pivot in (None, "b")
    ] + [xb.golden("beta", count=3).text(format)]

    def action(draw):
        Path("t").write_bytes(mutated(draw, draw.choice(tables)).encode(errors="surrogatepass"))
        reading = draw.choice(
            [{"decimal": True}, {"float": "binary64"}, {"decimal": True, "header": "a,b,beta,r"}]
        )
        draw.choice(
            [lambda: xb.verify("t"), lambda: xb.audit("beta", "beta", source="t", **reading).text()]
        )()

    assert min(outcomes(action, format)) > 5


def test_manifests():
    text = 'index = "i.md"\n[[table]]\nfile = "t.csv"\n'
    text += 'columns = ["gamma"]\ngrids = ["x=1..3"]\ndigits = 5\n'

    def action(draw):
        Path("tables.toml").write_bytes(mutated(draw, text).encode(errors="surrogatepass"))
        xb.build(".")

    assert min(outcomes(action, "toml")) > 0
