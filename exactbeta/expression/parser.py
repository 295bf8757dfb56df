"""Text to terms. Nothing is ever executed."""

import re
from collections.abc import Collection
from functools import partial
from itertools import groupby, takewhile

from flint import fmpq

from exactbeta.operators.ranges import Shape
from exactbeta.quantities import FUNCTIONS, QUANTITIES, Function
from exactbeta.quantities.foreign import translation
from exactbeta.support import limits
from exactbeta.support.errors import InputError, UnboundVariable, clip, suggestion
from exactbeta.support.literals import literal, number

from .binders import KINDS, OWN, TAKE_CONDITIONS, Kind, binding, bound_names
from .clauses import RELATIONS, Clause, interval, over_ranges
from .condition_reader import ConditionReader
from .conditions import choice
from .definitions import BINDERS, CALLABLE, NO_DEFINITIONS, Definitions
from .terms import Node, Term, bind, nodes_of, variables
from .tokens import NAME, NUMBER, WORD

_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 4}
_UNARY = 3


class _Reading:
    """What the parsers of an expression and of the definitions that it uses have in common."""

    def __init__(self, definitions: Definitions) -> None:
        self.definitions, self.tokens, self.literal_bits = definitions, 0, 0
        self.decimals: list[tuple[str, fmpq]] = []
        self.using: list[str] = []  # the definitions that are being read

    def count(self, tokens: int) -> None:
        self.tokens += tokens
        if self.tokens > limits.TOKENS:
            raise InputError(f"an expression must have at most {limits.TOKENS} tokens")


class Parser(ConditionReader):
    """Reads one expression. `bound` names the variables that have values."""

    def __init__(
        self,
        text: str,
        bound: Collection[str] = (),
        definitions: Definitions | _Reading = NO_DEFINITIONS,
    ) -> None:
        super().__init__(text)
        self.bound = bound
        self.reading = definitions if isinstance(definitions, _Reading) else _Reading(definitions)
        for name in self.reading.definitions.keys() & bound:
            raise InputError(f"'{name}' is both a variable and a definition")
        self.decimals = self.reading.decimals  # literals with a point or an exponent
        self.bare: list[tuple[str, int, str]] = []  # a bare name, its end, its arguments
        # Bound variables and a definition's parameters: each one's term, and its tokens.
        self.local: dict[str, tuple[Term, int]] = {}
        self.own: set[str] = set()  # those of them that this text binds
        self.reading.count(len(self.tokens))

    def has_meaning(self, name: str) -> bool:
        return name in (*self.bound, *self.local, *self.reading.definitions)

    def whole(self, depth: int = 0) -> Term:
        term = self.expression(0, depth)
        self.finish()
        return term

    def range(self, variable: str, depth: int = 0) -> Clause:
        """`k=LO..HI`, with or without `:STEP`; or a chain, such as `0<x<=1` or `x>0`."""
        if self.words(2) == [variable, "="]:
            self.advance()
            self.advance()
            first = self.expression(0, depth)
            if not self.take(".."):
                raise self.unexpected("an operator or '..'")
            last = self.expression(0, depth)
            step = self.expression(0, depth) if self.take(":") else None
            return Clause(variable, first, last, Shape(is_whole=True), step)
        outside = self.local
        self.local = outside | {variable: (OWN, 1)}
        chain = self.chain(depth)
        self.local = outside
        return interval(variable, chain)

    def variable_of(self, words: list[str], taken: Collection[str] = ()) -> str | None:
        """The variable that a range or a law binds, if these words are one."""
        if words[1:2] in (["="], ["~"]):
            return words[0]
        sides = [
            [*side] for is_between, side in groupby(words, RELATIONS.__contains__) if not is_between
        ]
        if len(sides) not in (2, 3):
            return None
        names = [side[0] for side in (sides if len(sides) == 2 else sides[1:2]) if len(side) == 1]
        names = [name for name in names if re.fullmatch(NAME, name)]
        known = (*self.bound, *self.local, *taken, *FUNCTIONS, *self.reading.definitions)
        return min(names, key=known.__contains__, default="")

    def expression(self, weakest: int, depth: int) -> Term:
        return self.checked(self.operation(weakest, depth))

    def operation(self, weakest: int, depth: int) -> Term:
        """With no operator in it, it may be a condition in parentheses."""
        if depth > limits.NESTING:
            raise InputError(f"an expression must be nested at most {limits.NESTING} deep")
        left = self.operand(depth + 1)
        while (strength := _BINDING.get(self.token, 0)) > weakest:
            operator = self.token
            self.advance()
            right = self.expression(_UNARY if operator == "^" else strength, depth + 1)
            left = Node(FUNCTIONS[operator], (self.checked(left), right))
        return left

    def operand(self, depth: int) -> Term:
        kind, token = self.kind, self.token
        if kind == NUMBER:
            return self.literal()
        if kind == WORD:
            end = self.place + len(token)
            self.advance()
            return self.call(token, depth) if self.take("(") else self.name(token, end, depth)
        if self.take("-"):
            return Node(FUNCTIONS["unary -"], (self.expression(_UNARY, depth),))
        if self.take("+"):
            return self.expression(_UNARY, depth)
        if not self.take("("):
            raise self.unexpected("a number, a name or '('")
        inner = self.anything(depth)
        self.close("an operator or ')'")
        return inner

    def literal(self) -> fmpq:
        value = literal(self.token)
        self.reading.literal_bits += value.height_bits()
        if self.reading.literal_bits > limits.LITERAL_BITS:
            raise InputError(
                f"the literals of an expression must total at most {limits.LITERAL_BITS} bits"
            )
        if not self.token.replace("_", "").isdigit() and "x" not in self.token.lower():
            self.decimals.append((self.token, value))
        self.advance()
        return value

    def arguments(self, depth: int) -> list[tuple[Term, int]]:
        """Those of a call, each with the tokens that it would have if it were written out."""
        args: list[tuple[Term, int]] = []
        if not self.take(")"):
            while not args or self.take(","):
                before = self.index + self.reading.tokens
                term = self.expression(0, depth)
                args.append((term, self.index + self.reading.tokens - before))
            self.close("an operator, ',' or ')'")
        return args

    def call(self, name: str, depth: int) -> Term:
        if name in self.reading.definitions:
            return self.defined(name, self.arguments(depth), depth)
        if name == "if":
            return self.choice(depth)
        function = FUNCTIONS.get(name)
        if name in BINDERS and ((bound := self.variables_ahead(name)) or function is None):
            return self.binder(name, bound, depth)
        if function is None:
            hint = translation(name) or suggestion(name, [*CALLABLE, *self.reading.definitions])
            hint = "; a product needs *" if name in (*self.bound, *self.local) else hint
            raise InputError(f"unknown function '{clip(name)}'{hint}")
        args = [term for term, _ in self.arguments(depth)]
        while name in ("min", "max") and len(args) > 2:
            args[-2:] = [Node(function, args[-2:])]
        check_arity(function, len(args))
        return Node(function, args)

    def choice(self, depth: int) -> Term:
        condition = self.condition(depth + 1)
        branches = [term for term, _ in self.arguments(depth)] if self.take(",") else []
        if len(branches) != 2:
            raise InputError(f"cannot read '{clip(self.text)}': write if(CONDITION, A, B)")
        return choice(condition, *branches)  # type: ignore[arg-type]

    def variables_ahead(self, name: str) -> list[str]:
        """Those that the call being read binds. Its body comes first, and must know them."""
        found: list[str] = []
        for words in self.parts_ahead()[1:]:
            variable = (
                words[0] if name == "derivative" and words else self.variable_of(words, found)
            )
            found += [variable] if variable is not None else []
        return found

    def binder(self, name: str, bound: list[str], depth: int) -> Term:
        kinds = [kind for kind in KINDS if kind.name == name]
        forms = [kind.example for kind in (kinds[:2] if kinds[0].takes_range else kinds)]
        usage = InputError(f"cannot read '{clip(self.text)}': write {' or '.join(forms)}")
        if not bound or not all(re.fullmatch(NAME, variable) for variable in bound):
            raise usage
        outside, own_before = self.local, self.own
        inner = {variable: f"{variable}#{self.reading.tokens}.{self.index}" for variable in bound}
        self.local = outside | {variable: (inner[variable], 1) for variable in bound}
        self.own = own_before | {*bound}
        read = self.condition if name in TAKE_CONDITIONS else partial(self.expression, 0)
        body = self.equation(depth + 1) if name == "root" else read(depth + 1)
        self.local, self.own = outside, own_before
        clauses = []
        for variable in bound:
            if not self.take(","):
                raise self.unexpected("an operator or ','")
            if name == "derivative" and (point := self.present_value(variable, depth)) is not None:
                return binding(kinds[0], body, inner[variable], [point])
            is_taken = variable in self.own or (variable in self.bound and not self.reading.using)
            if is_taken or variable in self.reading.definitions:
                raise shadowed(variable, name)
            if not kinds[0].takes_range:
                for kind in kinds:
                    if (own := self.pattern(kind, variable, depth)) is not None:
                        self.close("an operator or ')'")
                        return binding(kind, body, inner[variable], own)
                raise usage
            clauses.append(self.range(variable, depth)._replace(variable=inner[variable]))
            self.local, self.own = (
                self.local | {variable: (inner[variable], 1)},
                self.own | {variable},
            )
        self.local, self.own = outside, own_before
        self.close("an operator or ')'")
        return over_ranges(name, body, clauses, self.reading.definitions.is_stored)

    def present_value(self, variable: str, depth: int) -> Term | None:
        """For `derivative(EXPR, x)`, where x may well have a value already."""
        if self.words(2) != [variable, ")"] and self.words(4) != [variable, "=", variable, ")"]:
            return None
        while not self.take(")"):
            self.advance()
        is_defined = variable in self.reading.definitions
        return self.name(variable, 0, depth) if is_defined else self.variable(variable)

    def pattern(self, kind: Kind, variable: str, depth: int) -> list[Term] | None:
        """The arguments of a law or a point, if it has the form of this kind's."""
        pattern = re.findall(r"\{\d\}|\w+|\S", kind.clause.replace("{x}", variable))
        lead = [*takewhile(lambda word: word[0] != "{", pattern)]
        if self.words(len(lead)) != lead:
            return None
        own = []
        for word in pattern:
            if word[0] == "{":
                own.append(self.expression(0, depth))
            elif not self.take(word):
                raise self.unexpected(f"an operator or '{word}'")
        return own

    def defined(self, name: str, args: list[tuple[Term, int]] | None, depth: int) -> Term:
        definition, using = self.reading.definitions[name], self.reading.using
        if (args and len(args)) != (definition.parameters and len(definition.parameters)):
            raise InputError(f"{name} is defined as {clip(str(definition))}, and used otherwise")
        if name in using:
            raise InputError(f"the definition of {name} uses itself: {' -> '.join([*using, name])}")
        parser = Parser(definition.text, self.bound, self.reading)
        parser.local = self.local | dict(zip(definition.parameters or (), args or (), strict=True))
        using.append(name)
        term = parser.anything(depth + 1)
        parser.finish()
        using.pop()
        return term

    def variable(self, name: str) -> Term:
        term, tokens = self.local.get(name, (name, 1))
        self.reading.count(tokens - 1)
        return term

    def name(self, name: str, end: int, depth: int) -> Term:
        if name in self.reading.definitions and name not in self.local:
            return self.defined(name, None, depth)
        function = FUNCTIONS.get(name)
        if function is None or name in self.bound or name in self.local:
            return self.variable(name)
        if not function.domains:
            return Node(function, ())
        if name not in QUANTITIES or not function.is_bare:
            raise InputError(f"{name} needs its arguments, as in {function.signature}")
        given = [
            shape
            for shape in "ab"
            if shape in (*self.bound, *self.local, *self.reading.definitions)
        ]
        if function.has_prior and len(given) == 1:
            raise InputError(f"{name}: a prior needs both a and b, got only {given[0]}")
        args = function.parameters if given else function.required
        self.bare.append((name, end, f"({','.join(args)})"))
        return Node(
            function,
            [
                self.name(x, end, depth) if x in self.reading.definitions else self.variable(x)
                for x in args
            ],
        )

    def spelled(self) -> str:
        """The text that was read, with each bare quantity name spelled out as a call."""
        parts, start = [], 0
        for _, end, args in self.bare:
            parts += [self.text[start:end], args]
            start = end
        return "".join(parts) + self.text[start:]


def shadowed(variable: str, binder: str) -> InputError:
    return InputError(f"'{variable}' already has a meaning, so {binder} needs another variable")


def check_arity(function: Function, count: int) -> None:
    if not function.takes(count):
        least = len(function.required) + function.more[0]
        most = len(function.parameters) + function.more[-1]
        wanted = (
            f"{least}" if least == most else f"{least} {'or' if most < least + 3 else 'to'} {most}"
        )
        wanted = f"{least} or more" if count < least < most - 2 else wanted
        plural = "s" * (most != 1)
        raise InputError(f"{function.signature} takes {wanted} argument{plural}, got {count}")


def without_itself(text: str, bound: Collection[str]) -> list[str]:
    """The variables that a column can see. A name that is all of it stays the function."""
    return [name for name in bound if name != text.strip() or name not in FUNCTIONS]


def check_bound(term: Term, bound: Collection[str]) -> Term:
    for name in variables(term):
        if name not in bound:
            if name in bound_names(term) and not any(
                node.function.name == "derivative" for node in nodes_of(term)
            ):
                raise UnboundVariable(
                    f"the variable '{name}' is used outside the call that binds it"
                )
            hint = suggestion(name, [*bound, *CALLABLE] if len(name) > 1 else bound)
            hint = hint or f"; give it one, as in {clip(name)}=1"
            raise UnboundVariable(f"the variable '{clip(name)}' has no value{hint}")
    return term


def parse(
    text: str, bound: Collection[str] = (), definitions: Definitions = NO_DEFINITIONS
) -> Term:
    """The term that `text` spells. Its variables must all be in `bound`."""
    return check_bound(Parser(text, bound, definitions).whole(), bound)


def parse_constant(text: str) -> Term:
    """The bound term of an expression without variables."""
    value = number(text) if len(text) < limits.LINE else None
    return bind(parse(text), {}) if value is None else value
