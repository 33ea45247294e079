"""How far a word's standardised vector is from a captured one, with NumPy."""

from __future__ import annotations

import numpy as np

CENTRE = np.linspace(-1.5, 1.5, 25)


def distance(vector: list[float]) -> float:
    values = np.array(vector)
    return float(np.sqrt((((values - values.mean()) / values.std() - CENTRE) ** 2).sum()))


def distance_reworded(vector: list[float]) -> float:
    values = np.asarray(vector)
    scores = (values - np.mean(values)) / np.std(values)
    offsets = scores - CENTRE
    return float(np.sqrt(np.sum(offsets * offsets)))
