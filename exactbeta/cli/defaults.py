"""Telling an option that was typed from its default."""

from typing import TypeVar

import click
from click.core import ParameterSource

V = TypeVar("V")


def typed(options: dict[str, V]) -> dict[str, V]:
    """Those of the running command's options that the user gave."""
    source = click.get_current_context().get_parameter_source
    return {name: x for name, x in options.items() if source(name) is not ParameterSource.DEFAULT}
