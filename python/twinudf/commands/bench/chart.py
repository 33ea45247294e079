"""Results as an SVG: for each, our time and the peer's, on a scale of their own."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from twinudf.commands.bench.results import Result

_LEFT, _BAR, _STEP, _WIDTH = 310, 380, 44, 960


def chart(results: Sequence[Result], hardware: str) -> str:
    parts = [f'<text x="10" y="22">Shorter is faster. {escape(hardware)}</text>']
    for number, result in enumerate(results, 1):
        top, longest = number * _STEP, max(result.seconds, result.peer_seconds)
        title = escape(f"{result.suite}: {result.case}")
        parts.append(f'<text x="{_LEFT - 10}" y="{top + 19}" text-anchor="end">{title}</text>')
        for y, seconds, colour, name in (
            (top, result.seconds, "#0b62c4", f"{result.speedup:.2f}x"),
            (top + 16, result.peer_seconds, "#a8b1bb", result.peer),
        ):
            length = _BAR * seconds / longest
            label = escape(f"{seconds * 1e3:,.1f} ms, {name}")
            parts += [
                f'<rect x="{_LEFT}" y="{y}" width="{length:.1f}" height="14" fill="{colour}"/>',
                f'<text x="{_LEFT + length + 6:.1f}" y="{y + 12}">{label}</text>',
            ]
    size = f'width="{_WIDTH}" height="{(len(results) + 1) * _STEP}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    return "\n".join([head, f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"])
