"""Draws the README's chart from the table of the whole job in docs/benchmarks.md."""

from __future__ import annotations

from html import escape

BARS = {
    "Python UDFs, s": ("without twinudf", "#a8b1bb"),
    "twinudf, first run, s": ("with twinudf", "#0b62c4"),
    "Rewritten in SQL, s": ("rewritten in Spark SQL", "#a8b1bb"),
}
"""The label and the colour of each column that is drawn."""
LEFT, LONGEST, LINE, WIDTH = 170, 380, 22, 620


def rows_of(benchmarks: str) -> list[dict[str, str]]:
    section = benchmarks.partition("## A whole job\n")[2].partition("\n## ")[0]
    lines = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("|")]
    headings, _, *rows = [[cell.strip(" *") for cell in line] for line in lines]
    return [dict(zip(headings, row, strict=True)) for row in rows]


def chart(benchmarks: str) -> str:
    """The first row is for the CPU and the last for the GPU. Each has a scale of its own."""
    rows, parts, y = rows_of(benchmarks), [], 0
    for row in (rows[0], rows[-1]):
        y += LINE + 6
        title = escape(f"On {row['Machine']}, {row['Rows']} rows")
        parts.append(f'<text x="10" y="{y}" font-weight="bold">{title}</text>')
        seconds = {column: float(row[column]) for column in BARS if row[column]}
        for column, time in seconds.items():
            y += LINE
            (label, colour), length = BARS[column], round(LONGEST * time / max(seconds.values()))
            parts += [
                f'<text x="{LEFT - 8}" y="{y}" text-anchor="end">{label}</text>',
                f'<rect x="{LEFT}" y="{y - 13}" width="{length}" height="17" fill="{colour}"/>',
                f'<text x="{LEFT + length + 6}" y="{y}">{row[column]} s</text>',
            ]
    size = f'width="{WIDTH}" height="{y + 16}"'
    font = 'font-family="sans-serif" font-size="13"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    return "\n".join([head, f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"])
