"""A drift report as one HTML page. It has no script, and all the user's text is escaped."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from twinudf.ml.drift.measures import Bar, ColumnDrift

_TITLES = {
    "psi": "PSI",
    "ks": "KS",
    "js": "Jensen-Shannon",
    "null_rate": "NULL",
    "unseen_rate": "Unseen",
    "outlier_rate": "Outliers",
    "rare_rate": "Rare part",
}
_LONGEST_LABEL = 200

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Drift report</title>
<style>
body { font: 15px/1.4 system-ui, sans-serif; color: #1c2128; background: #fff;
  max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
main { display: grid; gap: 1rem;
  grid-template-columns: repeat(auto-fill, minmax(min(30rem, 100%), 1fr)) }
section { border: 1px solid #d0d7de; border-radius: 6px; padding: 0.8rem 1rem }
section.drifted { border-color: #b42318 }
h2 { font-size: 1.1rem; margin: 0; overflow-wrap: anywhere }
small, dt { color: #57606a; font-size: 0.85rem; font-weight: normal }
.alarm { color: #b42318; font-weight: 600 }
dl { display: flex; flex-wrap: wrap; gap: 0.2rem 1.2rem; margin: 0.5rem 0 }
dd { margin: 0 }
table { width: 100%; table-layout: fixed; border-collapse: collapse; font-size: 0.85rem }
th { width: 32%; padding-right: 0.6rem; text-align: right; font-weight: normal;
  white-space: pre; overflow: hidden; text-overflow: ellipsis }
td { padding: 2px 0 }
td:last-child { width: 8.5rem; text-align: right; font-variant-numeric: tabular-nums }
.old, .new { height: 7px }
.old { background: #a8b1bb }
.new { background: #0b62c4 }
p .old, p .new { display: inline-block; width: 1.5rem; margin: 0 0.3rem 0.1rem 0.8rem }
</style>
"""


def render(columns: Sequence[ColumnDrift]) -> str:
    drifted = sum(bool(column.alarms) for column in columns)
    verdict = f"{drifted or 'None'} of {len(columns)} columns drifted."
    return (
        f"{_HEAD}<h1>Drift report</h1>\n<p>{verdict} The worst come first. Bars are shares in "
        '<span class="old"></span>the earlier data and <span class="new"></span>the new data.</p>\n'
        f"<main>\n{''.join(map(_section, columns))}</main>\n</html>\n"
    )


def _section(column: ColumnDrift) -> str:
    figures = "".join(
        f'<div><dt>{title}</dt><dd class="{"alarm" * (key in column.alarms)}">'
        f"{column.figure(key)}{' ▲' * (key in column.alarms)}</dd></div>"
        for key, title in _TITLES.items()
        if getattr(column, key) is not None
    )
    bars = column.bars or _presence(column)
    widest = max((max(bar.expected, bar.found) for bar in bars), default=1)
    verdict = '<span class="alarm">drifted</span> ' * bool(column.alarms)
    return (
        f'<section class="{"drifted" * bool(column.alarms)}">\n'
        f"<h2><bdi>{escape(column.name)}</bdi> "
        f"<small>{verdict}{column.count:,} new values</small></h2>\n<dl>{figures}</dl>\n"
        f"<table>\n{''.join(_row(bar, widest) for bar in bars)}</table>\n</section>\n"
    )


def _presence(column: ColumnDrift) -> list[Bar]:
    if column.null_rate is None:
        return []
    before, after = column.expected["null_rate"], column.null_rate
    return [Bar("present", 1 - before, 1 - after), Bar("NULL", before, after)]


def _row(bar: Bar, widest: float) -> str:
    text = escape(bar.label[:_LONGEST_LABEL])
    label = f"<code>{text}</code>" if bar.is_value and text else f"<i>{text or 'empty'}</i>"
    strips = "".join(
        f'<div class="{side}" style="width:{share / widest:.1%}"></div>'
        for side, share in (("old", bar.expected), ("new", bar.found))
    )
    shares = f"{bar.expected:.1%} → {bar.found:.1%}"
    return f'<tr><th title="{text}">{label}</th><td>{strips}</td><td>{shares}</td></tr>\n'
