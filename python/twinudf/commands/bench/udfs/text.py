"""Four UDFs that prepare prose for search or for a model."""

from __future__ import annotations

import re
from collections import Counter

STOP_WORDS = {
    *("the", "a", "an", "of", "and", "to", "in", "is", "it", "for", "on", "that", "with", "as"),
    *("le", "la", "les", "de", "des", "du", "et", "à", "un", "une", "que", "em", "do", "da"),
    *("der", "die", "das", "und", "von", "ist", "ve", "bir", "và", "của", "na", "se"),
    *("и", "в", "на", "что", "και", "το", "في", "من", "של", "के", "है"),
}
PUNCTUATION = re.compile(r"[^\w\s]")
SPACES = re.compile(r"\s+")


def word_count(text: str | None) -> int:
    return len(text.split()) if text else 0


def word_count_reworded(text: str | None) -> int:
    if not text:
        return 0
    words = text.split()
    return len(words)


def clean_text(text: str | None) -> str | None:
    if text is None:
        return None
    return re.sub(r"\s+", " ", re.sub(r"[^\w\s]", "", text.lower())).strip()


def _squeeze(text: str) -> str:
    text = SPACES.sub(" ", text)
    return text.strip()


def clean_text_reworded(text: str | None) -> str | None:
    if text is None:
        return None
    lowered = text.lower()
    plain = PUNCTUATION.sub("", lowered)
    return _squeeze(plain)


def drop_stop_words(text: str | None) -> str | None:
    if text is None:
        return None
    return " ".join(word for word in text.split() if word.lower() not in STOP_WORDS)


def drop_stop_words_reworded(text: str | None) -> str | None:
    if text is None:
        return None
    words = text.split()
    kept = []
    for word in words:
        if word.lower() in STOP_WORDS:
            continue
        kept.append(word)
    return " ".join(kept)


def commonest_word(text: str | None) -> str | None:
    counts = Counter((text or "").lower().split())
    return counts.most_common(1)[0][0] if counts else None


def commonest_word_reworded(text: str | None) -> str | None:
    if text is None:
        return None
    counts: dict[str, int] = {}
    for word in text.lower().split():
        counts[word] = counts.get(word, 0) + 1
    if not counts:
        return None
    return max(counts, key=lambda word: counts[word])
