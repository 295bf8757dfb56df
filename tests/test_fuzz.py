"""Whatever the text, only our own errors come out. EXACTBETA_FUZZ multiplies the rounds."""

import os
import random
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pytest
from flint import fmpq

import exactbeta as xb
from exactbeta.expression.binders import KINDS, TAKE_CONDITIONS
from exactbeta.expression.definitions import definitions_of
from exactbeta.expression.parser import parse
from exactbeta.expression.terms import bind
from exactbeta.quantities import FUNCTIONS
from exactbeta.support.work import Postponed, scope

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
    "<=",
    "==",
    " and ",
    "not ",
    "if(",
    "~",
    ",k=1..",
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


NUMERIC = [x for x in FUNCTIONS.values() if x.name.isidentifier() or x.name in "+-*/^"]


def expression(draw, depth=2):
    if not depth or draw.random() < 0.3:
        return draw.choice(LEAVES)
    entry = draw.choice(NUMERIC)
    args = [expression(draw, depth - 1) for _ in entry.required]
    if entry.name.isidentifier():
        return f"{entry.name}({','.join(args)})"
    return f"({args[0]}){entry.name}({args[1]})"


ENDS = ["0", "1", "2", "5", "-3", "1/2", "40", "1e9", "1e5000", "inf", "pi"]


def with_binders(draw, names=(), depth=3):
    """Mostly plain arithmetic, so that many have a value."""
    if not depth or draw.random() < 0.15:
        return draw.choice([*names * 4, *ENDS[:6]])
    if draw.random() < 0.55:
        shape = draw.choice(["({})+{}", "({})*({})", "({})/({})", "({})^({})", "log(2+abs({}))"])
        if draw.random() < 0.3:
            entry = draw.choice([x for x in FUNCTIONS.values() if x.name.isidentifier()])
            shape = f"{entry.name}({','.join(['{}'] * len(entry.required))})"
        return shape.format(*(with_binders(draw, names, depth - 1) for _ in shape.split("{}")))
    if draw.random() < 0.15:
        branches = (with_binders(draw, names, depth - 1) for _ in "ab")
        return "if({},{},{})".format(condition(draw, names, depth - 1), *branches)
    kind, name = draw.choice(KINDS), draw.choice("ijk")
    ends = draw.choice([["1", "9", "2"], ["9", "1/3", "2"], draw.choices([*ENDS, *names], k=3)])
    body = with_binders(draw, (*names, name), depth - 1)
    if kind.name in TAKE_CONDITIONS:
        body = condition(draw, (*names, name), depth - 1)
    return f"{kind.name}({body}, {kind.clause.format(*ends, x=name)})"


def condition(draw, names, depth):
    if depth and draw.random() < 0.3:
        shape = draw.choice(["{} and {}", "{} or {}", "not ({} or {})"])
        return shape.format(*(condition(draw, names, depth - 1) for _ in "ab"))
    relation = draw.choice(["<", "<=", ">", ">=", "==", "!="])
    return relation.join(with_binders(draw, names, depth) for _ in "ab")


def briefly(action):
    """Long work is as good as a refusal here."""

    def limited(draw):
        with suppress(Postponed), scope(ceiling=3e4):
            action(draw)

    return limited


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
        digits = f"{value:.12g}"
        assert f"{xb.evaluate(str(value.exact(2000))):.12g}" == digits, text

    assert min(outcomes(action, "values")) > ROUNDS // 10


def test_the_expression_parser():
    assert min(outcomes(lambda draw: xb.evaluate(mutated(draw, expression(draw))), "text")) > 5


def test_sums_and_their_like():
    def action(draw):
        text = with_binders(draw)
        value = xb.evaluate(mutated(draw, text) if draw.random() < 0.2 else text)
        digits = f"{value:.12g}"
        assert f"{xb.evaluate(value.expression()):.12g}" == digits, text
        assert f"{xb.evaluate(str(value.exact(2000))):.12g}" == digits, text

    assert min(outcomes(briefly(action), "binders")) > ROUNDS // 10


def test_definitions():
    def action(draw):
        bodies = [
            with_binders(draw, ("x", draw.choice(["f(x)", "f(k)", "g", "x"])), 2) for _ in "fg"
        ]
        define = [f"f(x)={bodies[0]}", f"g={bodies[1]}"]
        define[0] = mutated(draw, define[0]) if draw.random() < 0.2 else define[0]
        text = with_binders(draw, ("f(x)", "g"), 2)
        value = xb.Real(bind(parse(text, "x", definitions_of(define)), {"x": fmpq(2)}))
        written_out = xb.evaluate(value.expression())
        assert value.digits(9, cache=False) == written_out.digits(9, cache=False), (text, define)

    assert min(outcomes(briefly(action), "definitions")) > ROUNDS // 10


def test_claims_and_expansions():
    def action(draw):
        left, right = (with_binders(draw, ("n",), 2) + "+1/n" for _ in "lr")
        over = draw.choice(["n=1..inf", "n=2..1e5000", "1<=n<=9", "n=1e5000..inf", "n=1,2"])
        if draw.random() < 0.3:
            over, left = mutated(draw, over), mutated(draw, left)
        if draw.random() < 0.4:
            str(xb.expand(left, draw.randrange(4)))
        elif (proof := xb.prove(f"{left} < {right}", over)).counterexample:
            assert xb.evaluate(f"{left} - ({right})", **proof.counterexample) >= 0, proof

    assert min(outcomes(briefly(action), "claims")) > ROUNDS // 10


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
