"""Random patterns, date formats and JSON, with texts that nearly fit them.

Each family gives cases for support.programs, and the texts that `s` and `t` take in them.
"""

import json
from datetime import datetime, timedelta, timezone

_ATOMS = [*"aaabbAé ,.", r"\d", r"\w", r"\W", r"\s", "[ab]", "[^a]", "[^ ,1]", "[a-é]", r"\n", "ſ"]
_ANCHORS = [
    "^",
    "$",
    r"\b",
    r"\B",
    r"\A",
    r"\Z",
    "(?=a)",
    r"(?!\w)",
    "(?<=b)",
    "(?<! )",
    "(?!$)",
    "(?=a|$)",
    r"(?!\d|^)",
    "",
]
_COUNTS = ["*", "+", "?", "*", "+", "{2}", "{,2}", "{1,3}", "{2,}", "{0}"]
_SCANS = [
    "[(v.span(), v.groups(), v.lastindex) for v in re.finditer({}, s)]",
    "[(v.span(), v.groups(), v.lastindex) for v in re.finditer({}, s)]",
    "(v := re.fullmatch({}, s)) and v.groups()",
    "(v := re.match({}, s)) and (v[0], v.groups())",
    "re.findall({}, s)",
    "re.split({}, s)",
    r're.sub({}, r"<\g<0>>", s)',
]
_FIELDS = ["YYy", "mmbB", "dddj", "HHI", "M", "S", "f", "p", "aAwu", "UW", "z"]
_NOISE = [*"0123456789012 -:+.,/TZWaé٣"]
_JSON_NOISE = [*'{}[]",:\\ \n01-.eE\x01é', "\\u", "d83d", "null", "NaN"]


def _pattern(rng, depth):
    choice = rng.random()
    if depth == 0 or choice < 0.2:
        return rng.choice(_ANCHORS if rng.random() < 0.2 else _ATOMS)
    parts = [_pattern(rng, depth - 1) for _ in range(rng.randint(2, 3))]
    opening = rng.choice(["(", "(", "(?:", "(?:", "(?i:"])
    if choice < 0.45:
        return "".join(parts)
    if choice < 0.6:
        return f"{opening}{'|'.join(parts)})"
    body = rng.choice(_ATOMS) if choice < 0.75 else f"{opening}{parts[0]})"
    return body + rng.choice(_COUNTS) + "?" * (rng.random() < 0.3)


def patterns(rng, count):
    flags = ["", "", "", "(?i)", "(?m)", "(?s)", "(?a)"]
    made = (rng.choice(flags) + _pattern(rng, rng.randint(1, 4)) for _ in range(count))
    texts = ["".join(rng.choices("aaaabbAé 1,\nS", k=rng.randint(0, 9))) for _ in range(60)]
    return [rng.choice(_SCANS).format(ascii(pattern)) for pattern in made], texts


def _damaged(rng, text, noise):
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice(["", rng.choice(noise)]) + text[at + rng.randint(0, 1) :]
    return text


def _moment(rng):
    zone = timezone(timedelta(seconds=rng.choice([0, 19800, -28800, 3723])))
    start = datetime(rng.choice([2, 1900, 2000, 2020, 9990]), 1, 1, tzinfo=zone)
    return start + timedelta(
        rng.randrange(3000), rng.randrange(86400), rng.choice([0, 500, 120000])
    )


def formats(rng, count):
    cases, texts = ["datetime.fromisoformat(s)", "date.fromisoformat(s)"], []
    for _ in range(count // 4):
        letters = [rng.choice(field) for field in rng.sample(_FIELDS, rng.randint(1, 6))]
        layout = "".join(f"%{x}{rng.choice(['', ' ', '-', ':', '/', 'T'])}" for x in letters)
        cases += [f"datetime.strptime(s, {layout!r})", f"moment(n).strftime({layout!r})"]
        texts += [_moment(rng).strftime(layout) for _ in range(8)]
    for _ in range(40):
        day = rng.choice(["%Y-%m-%d", "%Y-%m-%d", "%Y%m%d", "%G-W%V-%u", "%GW%V"])
        clock = rng.choice(["", "T%H", " %H:%M", "T%H%M%S", " %H:%M:%S", "T%H:%M:%S.%f"])
        texts.append(
            _moment(rng).strftime(day + clock) + rng.choice(["", "", "Z", "+01:30", " -08"])
        )
    return cases, [_damaged(rng, text, _NOISE) for text in texts]


def _document(rng, depth):
    if depth == 0 or rng.random() < 0.3:
        text = "".join(rng.choices('ab é"\\\n/😀\x7f', k=rng.randint(0, 3)))
        number = rng.choice([0, -7, 2**62, rng.random() * 10 ** rng.randint(-30, 30), float("inf")])
        return rng.choice([None, True, False, text, text, number, number])
    items = [_document(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    keys = rng.sample("abcdefghijké", 12)
    wide = dict.fromkeys(keys, 1) if rng.random() < 0.1 else {}
    return items if rng.random() < 0.4 else wide | dict(zip("bac", items, strict=False))


def documents(rng, count):
    steps = ['["a"]', '["b"]', "[0]", "[-1]", '.get("c")', '.get("a", [])', "[:1]"]
    uses = ["{}", "len({})", "json.dumps({}, indent=1)", "[v for v in {}]", "{} == json.loads(t)"]
    uses += ["not {}", "str({})", "{} + 1", "json.dumps({}, sort_keys=True)", '"a" in {}']
    paths = ("".join(rng.choices(steps, k=rng.randint(0, 2))) for _ in range(count // 4))
    cases = ["json.loads(s)", *(rng.choice(uses).format(f"json.loads(s){path}") for path in paths)]
    styles = [{}, {"ensure_ascii": False}, {"indent": 1}, {"separators": (",", ":")}]
    texts = [json.dumps(_document(rng, 3), **rng.choice(styles)) for _ in range(150)]
    return cases, [_damaged(rng, text, _JSON_NOISE) for text in texts]


FAMILIES = {family.__name__: family for family in (patterns, formats, documents)}
