"""The first rows of a table, for showing it. It never takes long, and never raises."""

from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from itertools import islice

from exactbeta.running.evaluator import Evaluator
from exactbeta.running.rows import Row
from exactbeta.support import limits
from exactbeta.support.errors import ExactBetaError
from exactbeta.support.work import Postponed, scope

LINES = 20  # that fit on a screen beside the cell that made them


def first_rows(evaluator: Evaluator, rows: Iterable[Row], count: int) -> list[list[str]]:
    """As many as the budget allows. A cell that fails is marked."""
    found: list[list[str]] = []
    here = copy(evaluator)
    here.keep_going, here.calculator = True, evaluator.calculator._replace(timeout=None)
    with suppress(Postponed, ExactBetaError), scope(ceiling=limits.TABLE_DISPLAY_WORK):
        for row in islice(rows, count):
            found += here([row])
    return found
