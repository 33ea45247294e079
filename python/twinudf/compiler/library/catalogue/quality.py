"""The catalogue's `gopher_quality`, which docs/corpus.md states."""

from __future__ import annotations

import re
from typing import Any

from twinudf.compiler.library.catalogue.calls import for_texts

_WORD = re.compile(r"[^\x00- ]+")
_STOP_WORDS = ("the", "be", "to", "of", "and", "that", "have", "with")


def _signals(text: str) -> dict[str, Any]:
    words = _WORD.findall(text)
    lines = [found for line in text.split("\n") if (found := _WORD.findall(line))]
    per_word, per_line = max(len(words), 1) * 1.0, max(len(lines), 1) * 1.0
    length = sum(len(word) for word in words) / per_word
    hashes, ellipses = text.count("#") / per_word, (text.count("...") + text.count("…")) / per_word
    bullets = sum(line[0][0] in "-*•‣⁃◦" for line in lines) / per_line
    trailing = sum(line[len(line) - 1].endswith(("...", "…")) for line in lines) / per_line
    alphabetic = sum(any(c.isalpha() for c in word) for word in words) / per_word
    lowered = [word.lower() for word in words if word.isascii()]
    stops = sum(stop in lowered for stop in _STOP_WORDS)
    is_prose = 50 <= len(words) <= 100_000 and 3 <= length <= 10 and alphabetic >= 0.8
    is_plain = hashes <= 0.1 and ellipses <= 0.1 and bullets <= 0.9 and trailing <= 0.3
    return {
        "words": len(words),
        "mean_word_length": length,
        "hash_ratio": hashes,
        "ellipsis_ratio": ellipses,
        "bullet_line_ratio": bullets,
        "ellipsis_line_ratio": trailing,
        "alphabetic_word_ratio": alphabetic,
        "stop_words": stops,
        "passes": is_prose and is_plain and stops >= 2,
    }


for_texts("gopher_quality", _signals)
