"""Random patterns in Java's syntax, and texts that they often match."""

_CHARACTERS = [
    *"aaabbAB1 ,éÉ😀.",
    *[
        r"\d",
        r"\D",
        r"\w",
        r"\W",
        r"\s",
        r"\S",
        r"\n",
        r"\r",
        r"\h",
        r"\v",
        r"\x61",
        r"\u00e9",
        r"\0142",
        r"\cJ",
        r"\.",
        r"\Qa.\E",
        r"\R",
    ],
    *[
        r"[ab]",
        r"[^a]",
        r"[a-c1]",
        r"[^\s,]",
        r"[]a]",
        r"[a-]",
        r"[\w&&[^b]]",
        r"[a[1é]]",
        r"[^a[b]]",
        r"[A-b&&a-z]",
        r"[😀a]",
    ],
    *(r"\p{L}", r"\P{L}", r"\p{Lu}", r"\p{Punct}", r"\pM", r"\p{Lower}", r"\p{So}"),
]
_ANCHORS = [r"^", r"$", r"\b", r"\B", r"\A", r"\z", r"\Z"]
_FLAGS = ["(?i)", "(?m)", "(?s)", "(?d)", "(?iu)", "(?U)", "(?-i)", "(?x)"]
_OPENINGS = ["(", "(", "(", "(?:", "(?:", "(?i:", "(?>", "(?=", "(?!", "(?<=", "(?<!"]
_COUNTS = ["?", "*", "+", "+", "{2}", "{1,2}", "{0,1}", "{2,}", "{0,2}"]
_PIECES = [*"aaaabbbAB11  ,._éÉ", "ab", "\n", "\r", "\r\n", "\u2028", "\x85", "\u0301"]


def pattern(random, depth=2):
    def part():
        roll = random.random()
        if roll < 0.22:
            return random.choice(_ANCHORS if roll < 0.13 else _FLAGS)
        if roll < 0.5 and depth:
            atom = f"{random.choice(_OPENINGS)}{pattern(random, depth - 1)})"
        else:
            atom = "\\1" if roll > 0.96 else random.choice(_CHARACTERS)
        count = random.choice(_COUNTS) + random.choice(["", "", "", "?", "+"])
        return atom + count * (random.random() < 0.35)

    branches = range(random.choice([1, 1, 1, 2]))
    return "|".join("".join(part() for _ in range(random.randint(1, 3))) for _ in branches)


def texts(random, count):
    """One in ten may have characters past U+FFFF."""
    return [
        "".join(random.choices(_PIECES + [*"😀😀𝐀"] * (at % 10 == 0), k=random.randint(0, 9)))
        for at in range(count)
    ]


def quoted(text):
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
