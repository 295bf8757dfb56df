"""Results at the prompt and in a notebook. Users' text stays text."""

from collections.abc import Iterable, Sequence
from html import escape


def html_table(header: Sequence[str], rows: Iterable[Sequence[str]], texts: int = 0) -> str:
    """The first `texts` columns hold words. A notebook must not read a dollar as mathematics."""

    def line(tag: str, cells: Sequence[str]) -> str:
        sides = ("left" if index < texts else "right" for index in range(len(cells)))
        parts = (
            f'<{tag} style="text-align:{side}"><code>{escape(cell)}</code></{tag}>'
            for side, cell in zip(sides, cells, strict=True)
        )
        return f"<tr>{''.join(parts)}</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"


def html_text(text: str) -> str:
    return f'<pre style="white-space:pre-wrap">{escape(text)}</pre>' if text else ""
