"""The grammar of conditions. A condition is never taken for a number, nor a number for one."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from functools import reduce

from exactbeta.quantities import FUNCTIONS
from exactbeta.support.errors import InputError, clip

from .clauses import RELATIONS, Chain
from .conditions import COMPARISONS, both, chained, either, is_condition, negated
from .cursor import Cursor
from .terms import Node, Term
from .tokens import NUMBER, WORD


class ConditionReader(Cursor, ABC):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.chains: dict[Term, Chain] = {}  # each comparison, as it was typed

    @abstractmethod
    def operation(self, weakest: int, depth: int) -> Term: ...

    @abstractmethod
    def has_meaning(self, name: str) -> bool:
        """Whether it is a variable or a definition, and so no word of the grammar."""

    def finish(self) -> None:
        if self.token in COMPARISONS:
            raise InputError(
                f"cannot read '{clip(self.text)}': a condition is not a number;"
                " give it to prove, or write if(CONDITION, 1, 0)"
            )
        if self.kind:
            product = self.kind in (NUMBER, WORD) or self.token == "("
            raise self.unexpected("an operator (a product needs *)" if product else "an operator")

    def chain(self, depth: int = 0, relations: Collection[str] = RELATIONS) -> Chain:
        """Expressions with relations between them, as in A < B <= C."""
        found = Chain([], [], [])
        while True:
            start = self.place
            found.sides.append(self.operation(0, depth))
            found.texts.append(self.text[start : self.place].strip())
            if self.token not in relations:
                break
            found.relations.append("==" if self.token == "=" else self.token)
            self.advance()
        for side in found.sides if found.relations else ():
            self.checked(side)
        return found

    def anything(self, depth: int) -> Term:
        """A number, or a condition. `and` binds more tightly than `or`."""
        groups = [[self.comparison(depth)]]
        while self.token in ("and", "or"):
            self.checked(groups[-1][-1], True)
            if self.token == "or":
                groups.append([])
            self.advance()
            groups[-1].append(self.checked(self.comparison(depth), True))
        return reduce(either, (reduce(both, group) for group in groups))

    def comparison(self, depth: int) -> Term:
        times = 0
        while self.token == "not" and not self.has_meaning("not"):
            self.advance()
            times += 1
        chain = self.chain(depth, {*COMPARISONS, "="})
        term = chained(chain.sides, chain.relations) if chain.relations else chain.sides[0]
        if chain.relations:
            self.chains[term] = chain
        term = self.checked(term, True) if times else term
        return negated(term) if times % 2 else term

    def checked(self, term: Term, is_condition_wanted: bool = False) -> Term:
        if is_condition(term) == is_condition_wanted:
            return term
        if is_condition_wanted:
            raise self.unexpected("a comparison, such as <, <= or ==")
        raise InputError(
            f"cannot read '{clip(self.text)}': a condition is not a number;"
            " write if(CONDITION, 1, 0)"
        )

    def condition(self, depth: int = 0) -> Term:
        return self.checked(self.anything(depth), True)

    def equation(self, depth: int) -> Term:
        """A = B as A - B; or an expression, which is to be 0."""
        term = self.anything(depth)
        if type(term) is Node and term.function.name == "==":
            return Node(FUNCTIONS["-"], term.args)
        if is_condition(term):
            raise InputError(f"cannot read '{clip(self.text)}': root takes one equation, A = B")
        return term
