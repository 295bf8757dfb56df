"""The sinks: rows of cells as text in each format."""

import csv
import io
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from string import Template
from typing import NamedTuple, TypedDict, Unpack

from exactbeta.digits.notation import whole_number
from exactbeta.expression import printer
from exactbeta.expression.parser import Parser
from exactbeta.formats.provenance import Provenance, comment_lines
from exactbeta.running.rows import INVALID, REFUSED, held
from exactbeta.support.errors import ExactBetaError, InputError, choose, clip, suggestion
from exactbeta.support.literals import number

from . import escaping

_MEASURED_ROWS = 1000  # text is aligned on this many rows, so that it can stream
JSON_WORDS = {"inf": "Infinity", "-inf": "-Infinity"}  # as JavaScript and Python both read them
_WHOLE_PART = re.compile(r"-?[0-9][0-9 ]*(?=[./e]|$)|-?inf$")


class Content(NamedTuple):
    header: Sequence[str]
    rows: Iterable[list[str]]
    provenance: Provenance | None = None
    texts: int = 0  # how many columns, from the left, hold words and not numbers
    formulas: Sequence[str] = ()  # the headings that are expressions
    variables: Sequence[str] = ()  # the names in them that are not functions
    # Of a two-way table: the variable across the top, its values, and the columns under each.
    pivot: tuple[str, Sequence[str], Sequence[str]] | None = None


class LayoutOptions(TypedDict, total=False):
    """The keywords of `Layout`, for the functions that pass them on."""

    group: int | None
    header: bool
    comments: bool
    template: str | None
    inf: str | None
    neg_inf: str | None
    latex_labels: bool


class Layout(NamedTuple):
    format: str
    group: int | None = None  # digits in a group; for text, Markdown and LaTeX
    header: bool = True
    comments: bool = True  # whether the provenance is written
    template: str | None = None  # one line for each row, with $name or ${name} for its cells
    inf: str | None = None  # how a template spells infinity
    neg_inf: str | None = None
    latex_labels: bool = False  # whether labels are the user's own LaTeX


def grouped(cell: str, size: int | None, gap: str = " ") -> str:
    """A decimal number with gaps between groups of digits, counted from the point."""
    match = re.fullmatch(r"(-?)([0-9]+)(?:\.([0-9]+))?(e.*)?", cell) if size else None
    if match is None or size is None:
        return cell
    minus, whole, fraction, exponent = match.groups("")
    head = len(whole) % size
    left = [whole[:head]] * bool(head) + re.findall(f".{{{size}}}", whole[head:])
    right = gap.join(re.findall(f".{{1,{size}}}", fraction))
    return minus + gap.join(left) + ("." + right if right else "") + exponent


def _comments(content: Content, layout: Layout) -> list[str]:
    return comment_lines(content.provenance) if content.provenance and layout.comments else []


def _point(cell: str) -> int:
    """Where a cell is aligned: at its decimal point, or where one would be."""
    match = _WHOLE_PART.match(cell)
    return match.end() if match else 0


def _text(content: Content, layout: Layout) -> Iterator[str]:
    yield from (f"# {line}\n" for line in _comments(content, layout))
    rows = iter(content.rows)
    if layout.group:
        rows = ([grouped(cell, layout.group) for cell in row] for row in rows)
    top = list(islice(rows, _MEASURED_ROWS))
    columns = range(len(content.header))
    before = [max((_point(row[i]) for row in top), default=0) for i in columns]

    def padded(row: list[str]) -> list[str]:
        return [
            " " * (width - _point(cell)) + cell for width, cell in zip(before, row, strict=True)
        ]

    lines = [list(content.header)] * layout.header + [*map(padded, top)]
    widths = [max((len(line[i]) for line in lines), default=0) for i in columns]
    for line in chain(lines, map(padded, rows)):
        yield "  ".join(map(str.ljust, line, widths)).rstrip() + "\n"


def _delimited(content: Content, layout: Layout) -> Iterator[str]:
    delimiter = "\t" if layout.format == "tsv" else ","
    for comment in _comments(content, layout):
        # A spreadsheet splits these lines too. A space keeps what follows from being a formula.
        yield "# " + re.sub(r"""([,;])(?=["=+@-])""", r"\1 ", comment) + "\n"
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=delimiter, lineterminator="\n")

    def line(cells: Iterable[str]) -> str:
        buffer.seek(0)
        buffer.truncate()
        writer.writerow(cells)
        return buffer.getvalue()

    if layout.header:
        yield line(map(escaping.spreadsheet_text, content.header))
    is_plain = re.compile(r"(?:-?[0-9./]++(?:e-?[0-9]++)?(?:[,\t]|$))++").fullmatch
    for row in content.rows:
        text = delimiter.join(row)
        if content.texts or (("(" in text or "-" in text) and not is_plain(text)):
            text = line(map(escaping.spreadsheet_value, row))[:-1]
        yield text + "\n"


def _json_rows(content: Content) -> Iterator[list[str]]:
    texts = content.texts
    for row in content.rows:
        yield [*row[:texts], *(JSON_WORDS.get(cell, cell) for cell in row[texts:])]


def _objects(content: Content) -> Iterator[str]:
    for row in _json_rows(content):
        yield json.dumps(dict(zip(content.header, row, strict=True)))


def _json_lines(content: Content, layout: Layout) -> Iterator[str]:
    if _comments(content, layout):
        yield json.dumps({"provenance": content.provenance}, default=str) + "\n"
    yield from (line + "\n" for line in _objects(content))


def _json(content: Content, layout: Layout) -> Iterator[str]:
    yield "{\n"
    if _comments(content, layout):
        yield f'"provenance": {json.dumps(content.provenance, default=str)},\n'
    if layout.format == "json":
        opening, entries, closing = '"rows": [', _objects(content), "]"
    else:
        rows = held(_json_rows(content), "JSON by columns")
        entries = (
            f"{json.dumps(name)}: {json.dumps([row[i] for row in rows])}"
            for i, name in enumerate(content.header)
        )
        opening, closing = '"columns": {', "}"
    yield opening
    for index, entry in enumerate(entries):
        yield (",\n  " if index else "\n  ") + entry
    yield f"\n{closing}\n}}\n"


def _markdown(content: Content, layout: Layout) -> Iterator[str]:
    if comments := _comments(content, layout):
        yield (
            "<!--\n" + "".join(escaping.html_comment(line) + "\n" for line in comments) + "-->\n\n"
        )

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(escaping.markdown, cells))} |\n"

    yield line(content.header)
    yield "|:--" * content.texts + "|--:" * (len(content.header) - content.texts) + "|\n"
    for row in content.rows:
        yield line(grouped(cell, layout.group, "\N{NARROW NO-BREAK SPACE}") for cell in row)


def _mathematics(text: str, variables: Sequence[str] = ()) -> str:
    try:
        parts = text.split("=", 1) if re.match(r"\w+=", text) else [text]  # a pivot's heading
        sides = [printer.latex(Parser(side, variables).whole()) for side in parts]
    except ExactBetaError:
        return escaping.latex(text)
    return f"${' = '.join(sides)}$"


def latex_cell(cell: str, group: int | None, exact: bool = False) -> str:
    if not cell or cell in (INVALID, REFUSED) or "0x" in cell:
        return escaping.latex(cell)
    if not escaping.is_numeric(cell) or (exact and "/" in cell):
        return _mathematics(cell)
    spaced = grouped(cell, group, r"\,")
    return f"${cell if '/' in cell else printer.latex_number(spaced)}$"


def _headings(content: Content, layout: Layout) -> list[list[str]]:
    """A two-way table has two lines of them."""

    def heading(name: str) -> str:
        if name in content.formulas:
            return _mathematics(name, content.variables)
        return escaping.own_latex(name) if layout.latex_labels else escaping.latex(name)

    def across(count: int, text: str) -> str:
        return rf"\multicolumn{{{count}}}{{c}}{{{text}}}"

    if content.pivot is None:
        return [[*map(heading, content.header)]]
    name, values, labels = content.pivot
    if any("/" in value for value in values):  # then all are fractions
        values = [str(number(value) or value) for value in values]
    side = [*map(heading, content.header[: -len(values) * len(labels)])]
    tops, blank = [_mathematics(f"{name}={x}", content.variables) for x in values], [""] * len(side)
    if len(labels) == 1:
        return [[*blank, across(len(tops), heading(labels[0]))], side + tops]
    return [
        blank + [across(len(labels), top) for top in tops],
        side + [*map(heading, labels)] * len(tops),
    ]


def _latex(content: Content, layout: Layout) -> Iterator[str]:
    yield from (f"% {escaping.latex_comment(line)}\n" for line in _comments(content, layout))
    columns = "l" * content.texts + "r" * (len(content.header) - content.texts)
    yield f"% needs \\usepackage{{booktabs}}\n\\begin{{tabular}}{{{columns}}}\n\\toprule\n"
    if layout.header:
        yield "".join(" & ".join(line) + " \\\\\n" for line in _headings(content, layout))
        yield "\\midrule\n"
    for row in content.rows:
        words = map(escaping.latex, row[: content.texts])
        numbers = (latex_cell(cell, layout.group) for cell in row[content.texts :])
        yield " & ".join(chain(words, numbers)) + " \\\\\n"
    yield "\\bottomrule\n\\end{tabular}\n"


class _RowTemplate(Template):
    braceidpattern = "[^}]+"  # any label: ${beta(a,b)}


def _templated(content: Content, layout: Layout) -> Iterator[str]:
    template = _RowTemplate(layout.template or "")
    if not template.is_valid():
        raise InputError("a template writes a cell as $name or ${label}, and a dollar sign as $$")
    for name in template.get_identifiers():
        if name not in content.header:
            raise InputError(
                f"the template's '{clip(name)}' is not one of {', '.join(content.header)}"
                + suggestion(name, content.header)
            )
    infinity = layout.inf or "inf"
    spelled = {"inf": infinity, "-inf": layout.neg_inf or "-" + infinity}
    for row in content.rows:
        cells = (spelled.get(cell, cell) for cell in row)
        yield template.substitute(dict(zip(content.header, cells, strict=True))) + "\n"


FORMATS: dict[str, Callable[[Content, Layout], Iterator[str]]] = {
    "text": _text,
    "csv": _delimited,
    "tsv": _delimited,
    "json": _json,
    "json-columns": _json,
    "jsonl": _json_lines,
    "markdown": _markdown,
    "latex": _latex,
}
EXTENSIONS = {".txt": "text", ".md": "markdown", ".tex": "latex"} | {
    f".{name}": name for name in ("csv", "tsv", "json", "jsonl")
}


def format_for(path: str | os.PathLike[str]) -> str:
    extension = os.path.splitext(path)[1].lower()
    if extension not in EXTENSIONS:
        raise InputError(
            f"cannot tell the format of '{clip(os.fspath(path))}': give --format, or use one of"
            f" the extensions {', '.join(EXTENSIONS)}"
        )
    return EXTENSIONS[extension]


def layout_for(
    path: str | os.PathLike[str] | None, format: str | None, **options: Unpack[LayoutOptions]
) -> Layout:
    """The layout that a user asks for, in a file or, without `path`, on the screen."""
    if options.get("template") is not None:
        if format is not None:
            raise InputError("--format has no effect with --template, which gives the whole line")
        if not options.get("comments", True):
            raise InputError("--no-comments has no effect with --template, which writes only rows")
        return _checked(Layout("text", **options))
    layout = Layout(format or ("text" if path is None else format_for(path)), **options)
    if path is None and layout.format == "text":
        if not layout.comments:
            raise InputError("--no-comments has no effect on plain text on stdout, which has none")
        layout = layout._replace(comments=False)
    return _checked(layout)


def _checked(layout: Layout) -> Layout:
    """`layout`, if each of its options has an effect."""
    kind = choose("the format", layout.format, FORMATS)
    if layout.template is not None:
        if kind != "text":
            raise InputError("--format has no effect with --template, which gives the whole line")
        kind = "a template"
    elif layout.inf is not None or layout.neg_inf is not None:
        raise InputError("a spelling of infinity applies only to a template")
    if "" in (layout.template, layout.inf, layout.neg_inf):
        raise InputError("--template, --inf and --neg-inf must not be empty")
    if layout.group is not None:
        whole_number("the group size", layout.group, 1, 100)
        if kind not in ("text", "markdown", "latex"):
            raise InputError("digits are grouped only in the text, markdown and latex formats")
    if layout.latex_labels and kind != "latex":
        raise InputError("labels are taken as LaTeX only in the latex format")
    if not layout.header and kind not in ("text", "csv", "tsv", "latex"):
        raise InputError(f"--no-header has no effect on {kind}; it is for text, csv, tsv and latex")
    return layout


def _check_content(content: Content, layout: Layout) -> None:
    """Refuse the options that find nothing to act on in this table."""
    labels = content.pivot[2] if content.pivot else content.header[content.texts :]
    if layout.latex_labels and not (layout.header and {*labels} - {*content.formulas}):
        raise InputError("--latex-labels has no effect without a heading from EXPR as LABEL")
    stated = content.provenance or {}
    is_hex = stated.get("style") == "hex" and not stated.keys() & {"digits", "decimals"}
    if layout.group is not None and is_hex:
        raise InputError("--group has no effect with --style hex")


def render(content: Content, layout: Layout) -> Iterator[str]:
    """The pieces of the formatted table. The first row is computed before any is given."""
    _check_content(content, _checked(layout))
    sink = FORMATS[layout.format] if layout.template is None else _templated
    rows = iter(content.rows)
    first = list(islice(rows, 1))
    yield from sink(content._replace(rows=chain(first, rows)), layout)
