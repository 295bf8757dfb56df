"""The ball arithmetic on many numbers at once, so that the loops run in C.

A number here is a `Vector`, or a plain enclosure that is the same for all. What depends only on
plain ones is therefore computed once. Where a formula branches differently for the elements, they
are sorted into groups and each group starts again.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from itertools import accumulate, repeat
from operator import add, gt, mul, neg, sub, truediv
from typing import Any, TypeAlias, final

from flint import arb, ctx, fmpq

from exactbeta.kernels.balls import ONE, magnitude
from exactbeta.primitives.offset import Enclosure, Offset, collapsed
from exactbeta.primitives.protocol import Arithmetic, Formula, Infinity, Primitive, Rule, sign
from exactbeta.support.errors import ExactBetaError, Unresolved
from exactbeta.support.work import (
    OutOfWork,
    Postponed,
    extra_bits,
    function_cost,
    one_of,
    product_cost,
    scope,
    spend,
)

from .ball import BALL

RATIONALS, BALLS, MIXED = range(3)  # an operation's result is of the later kind
_KINDS = {fmpq: RATIONALS, int: RATIONALS, arb: BALLS, Offset: MIXED}
_LONGEST = 1200  # bits in a rational: any double, and little more
_FEWEST = 3  # elements that repay a pass of their own
_NAN, _ZERO = arb("nan"), arb(0)


class Branched(Exception):
    """The elements answer a question differently. None is the answer of one that cannot tell."""

    def __init__(self, answers: Sequence[Hashable]) -> None:
        self.answers = answers


def _common(question: Callable[[Any], Any], items: Sequence[Any]) -> Any:
    answers = []
    for item in items:
        try:
            answers.append(question(item))
        except Unresolved:
            answers.append(None)
    if answers[0] is None or answers.count(answers[0]) < len(answers):
        raise Branched(answers)
    return answers[0]


def _operator(
    operation: Callable[[Any, Any], Any], is_reflected: bool = False
) -> Callable[["Vector", "Value | int"], "Vector"]:
    def method(self: "Vector", other: Any) -> Any:
        key = (method, other, ctx.prec) if type(other) is int else None
        if key in self.derived:
            return self.derived[key]
        others: Iterable[Enclosure | int]
        if type(other) is Vector:
            if self.step and other.step == {add: -self.step, sub: self.step}.get(operation):
                return operation(self.items[0], other.items[0])  # as for k + (n - k)
            kind, others = max(self.kind, other.kind), other.items
            is_positive, is_whole = other.is_positive, other.is_whole
        elif type(other) in _KINDS:
            kind, others = max(self.kind, _KINDS[type(other)]), repeat(other)
            is_positive = kind == RATIONALS and other > 0
            is_whole = kind == RATIONALS and other.denominator == 1
        else:
            return NotImplemented
        items = self.items
        # Quotients by many divisors are seldom needed exactly, and their gcds would be slow.
        if operation is truediv and kind == RATIONALS and (is_reflected or type(other) is Vector):
            items, kind = self.balls(), BALLS
            others = other.balls() if type(other) is Vector else repeat(arb(other))
        result = Vector(
            [*map(operation, *((others, items) if is_reflected else (items, others)))], kind
        )
        result.is_positive = is_positive and self.is_positive and operation is not sub
        result.is_whole = is_whole and self.is_whole and operation is not truediv
        if operation in (add, sub) and type(other) is not Vector:
            result.step = -self.step if is_reflected else self.step
        if key:
            self.derived[key] = result
        return result

    return method


@final
class Vector:
    """`is_positive` and `is_whole` say what is known of all the elements; False says nothing.

    `derived` keeps what follows from this vector alone, since an inner grid comes round again.
    """

    __slots__ = ("derived", "is_positive", "is_whole", "items", "kind", "step")

    def __init__(self, items: list[Any], kind: int) -> None:
        self.items, self.kind = items, kind
        self.is_positive = self.is_whole = False
        self.step = 0  # 1 or -1 if the elements are consecutive
        self.derived: dict[object, Vector] = {}

    @classmethod
    def of_rationals(cls, items: list[Any]) -> "Vector | None":
        """None unless all are rationals, and short ones."""
        if {*map(type, items)} != {fmpq} or max(map(fmpq.height_bits, items)) > _LONGEST:
            return None
        return cls(items, RATIONALS)

    @classmethod
    def counting(cls, first: int, last: int) -> "Vector":
        counts = cls([*accumulate(repeat(ONE, last - first), initial=fmpq(first))], RATIONALS)
        counts.is_whole, counts.is_positive, counts.step = True, first > 0, 1
        return counts

    def balls(self) -> list[arb]:
        if self.kind == BALLS:
            return self.items
        if ctx.prec not in self.derived:
            self.derived[ctx.prec] = Vector([*map(arb, self.items)], BALLS)
        return self.derived[ctx.prec].items

    def part(self, indexes: Sequence[int]) -> "Vector":
        part = Vector([*map(self.items.__getitem__, indexes)], self.kind)
        part.is_whole, part.is_positive = self.is_whole, self.is_positive
        part.step = self.step * (indexes[-1] - indexes[0] == len(indexes) - 1)
        return part

    def samples(self) -> list[fmpq]:
        """A few of the elements, to estimate the size of all."""
        items = self.items
        return [items[0], items[len(items) // 2], items[-1]] if self.kind == RATIONALS else []

    @property
    def size(self) -> int:
        return max(map(magnitude, self.samples()), default=0)

    def sign(self) -> int:
        if not self.is_positive:
            balls = (
                (arb(self.items[i]) for i in (0, -1)) if self.step and self.kind < MIXED else None
            )
            if self.kind == MIXED or not all(map(gt, balls or self.balls(), repeat(_ZERO))):
                return int(_common(sign, self.items))
            self.is_positive = True
        return 1

    def __neg__(self) -> "Vector":
        result = Vector([*map(neg, self.items)], self.kind)
        result.is_whole, result.step = self.is_whole, -self.step
        return result

    __add__ = __radd__ = _operator(add)
    __mul__ = __rmul__ = _operator(mul)
    __sub__, __rsub__ = _operator(sub), _operator(sub, is_reflected=True)
    __truediv__, __rtruediv__ = _operator(truediv), _operator(truediv, is_reflected=True)


Value: TypeAlias = Vector | Enclosure


class Batch(Arithmetic[Value]):
    """An element that cannot be had, or that would cost more than `ceiling`, becomes NaN."""

    def __init__(self, ceiling: float) -> None:
        self.ceiling = ceiling
        self.gaps: set[int] = set()  # where, since adding inf or the like would hide a NaN

    def rule(self, primitive: Primitive) -> Rule[Value]:
        return partial(self._apply, primitive)

    def _apply(self, primitive: Primitive, *args: Any) -> Value:
        vectors = [x for x in args if type(x) is Vector]
        if not vectors:
            if (value := self._one(primitive, args)) is _NAN:
                raise Unresolved("a part that all the elements share cannot be had")
            return value
        if primitive.composite:  # its parts cancel, to about the size of the arguments
            size = max(magnitude(x) if type(x) is fmpq else getattr(x, "size", 0) for x in args)
            with extra_bits(size + size.bit_length() if size > 7 else 0):
                composed: Value = primitive.composite(self, *args)
            return composed
        key = (primitive, ctx.prec) if len(args) == 1 else None
        if key in vectors[0].derived:
            return vectors[0].derived[key]
        is_run = (
            vectors[0] is args[-1] and len(vectors) == 1 and args[-1].step and args[-1].kind < MIXED
        )
        if is_run and (step := primitive.difference or primitive.ratio):
            return self._by_steps(primitive, step, args[:-1], args[-1])
        items: list[Any] = [_NAN] * len(vectors[0].items)
        kinds = (x.kind if type(x) is Vector else _KINDS[type(x)] for x in args)
        if primitive.direct and max(kinds) < MIXED:
            spend(len(items) * function_cost(ctx.prec) * (2 + ctx.prec / 200))
            balls = (x.balls() if type(x) is Vector else repeat(arb(x)) for x in args)
            items = [*map(primitive.direct, *balls)]
            if all(map(arb.is_finite, items)):
                result = Vector(items, BALLS)
                return vectors[0].derived.setdefault(key, result) if key else result
        for index, item in enumerate(items):
            if not item.is_finite():
                point = [x.items[index] if type(x) is Vector else x for x in args]
                item = self._one(primitive, point, len(items))
                items[index] = item if type(item) in _KINDS else _NAN  # a sum may be infinite
                if items[index] is _NAN:
                    self.gaps.add(index)
        found = {_KINDS[type(x)] for x in items}
        return Vector(items, found.pop() if len(found) == 1 else MIXED)

    def _by_steps(
        self, primitive: Primitive, step: Formula, rest: Sequence[Any], x: Vector
    ) -> Vector:
        rising = x.items[:: x.step]
        spend(len(rising) * product_cost(ctx.prec))
        steps = step(self, *rest, Vector(rising, x.kind))
        steps = (
            steps.balls()[:-1]
            if type(steps) is Vector
            else [arb(collapsed(steps))] * (len(rising) - 1)
        )
        first = arb(collapsed(self._apply(primitive, *rest, rising[0])))  # type: ignore[arg-type]
        values = accumulate(steps, add if primitive.difference else mul, initial=first)
        return Vector([*values][:: x.step], BALLS)

    def _one(self, primitive: Primitive, point: Sequence[Enclosure], count: int = 1) -> Enclosure:
        if self.ceiling < 0 or any(type(x) is arb and not x.is_finite() for x in point):
            return _NAN
        try:
            if self.ceiling == math.inf:
                with one_of(count):
                    return primitive.ball(*point)
            with scope(ceiling=self.ceiling):
                return primitive.ball(*point)
        except Unresolved:
            return _NAN
        except Postponed:
            spend(0)  # the caller's own ceiling may be the one that was met
            self.ceiling = -1  # the rest are likely to be costly too
            return _NAN

    def call(self, formula: Callable[..., Value], args: Sequence[Value], guard: int) -> Value:
        with extra_bits(guard):
            value = formula(self, *args)
            samples = value.samples() if type(value) is Vector else [value]
            if any(type(x) is fmpq and x.height_bits() > 4 * _LONGEST + ctx.prec for x in samples):
                return value * arb(1)
        return value

    def add(self, x: Any, y: Any) -> Any:
        return x + y if type(x) is Vector or type(y) is Vector else BALL.add(x, y)

    def is_whole(self, x: Value) -> bool:
        if type(x) is not Vector:
            return BALL.is_whole(x)
        x.is_whole = x.is_whole or _common(BALL.is_whole, x.items)
        return x.is_whole


def each(
    function: Callable[[Batch, Mapping[str, Value]], Value],
    variables: Mapping[str, Value],
    count: int,
    ceiling: float = math.inf,
) -> list[Enclosure | Infinity]:
    """A function's value for each of the `count` elements of the variables.

    NaN stands for one that must be tried by itself, as any that has no value must.
    """
    ar = Batch(ceiling)
    results: list[Enclosure | Infinity]
    try:
        value = function(ar, variables) if count >= _FEWEST else _NAN
    except Branched as branched:
        groups = defaultdict(list)
        for index, answer in enumerate(branched.answers):
            groups[answer].append(index)
    except ExactBetaError as error:
        if isinstance(error, OutOfWork) and ceiling == math.inf:
            raise
        return [_NAN] * count
    else:
        results = [*value.items] if type(value) is Vector else [value] * count
        for index in ar.gaps:
            results[index] = _NAN
        return results
    results = [_NAN] * count
    groups.pop(None, None)
    for indexes in groups.values():
        part = {name: x.part(indexes) if type(x) is Vector else x for name, x in variables.items()}
        for index, result in zip(indexes, each(function, part, len(indexes), ceiling), strict=True):
            results[index] = result
    return results
