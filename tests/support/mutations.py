"""Texts that are nearly valid."""

import random


def mutations(seeds, alphabet, count, seed=24):
    """The seeds, and then copies with up to three edits, to make so many in all."""
    draw, found = random.Random(seed), [None, *seeds]
    while len(found) < count:
        text = draw.choice(seeds)
        for _ in range(draw.choice([1, 1, 1, 2, 3])):
            at = draw.randrange(len(text) + 1)
            if text[at : at + 1].isdigit() and draw.random() < 0.6:
                text = text[:at] + draw.choice("0011223456789") + text[at + 1 :]
            else:
                new = draw.choice([draw.choice(alphabet), "", text[at : at + 1].swapcase()])
                text = text[:at] + new + text[at + draw.choice([0, 1, 1, 1, len(text)]) :]
        found.append(text)
    return found
