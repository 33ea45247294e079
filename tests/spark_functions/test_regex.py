from random import Random

import pyarrow as pa
import pytest

from support import java_patterns
from support.inputs import real_column
from support.java_patterns import quoted
from support.spark_functions import ANSI, Rows
from twinudf.spark_functions.expression import UnsupportedArguments
from twinudf.spark_functions.regex import preparing, sets
from twinudf.spark_functions.regex.syntax import Pattern

TEXTS = [
    *(None, "", "a", "ERROR: id=42&user=Ann&x", "The the cat. Sat!  On 1,234,567 mats?\r\n"),
    *("one\ntwo\r\nthree\u2028four\x85\n", "camelCaseHTTPServer", "ſK ǅ straße İı ΣΑΣ ς", "aab,,"),
    *("नमस्ते दुनिया", "e\u0301\u0301x _\u0301 \u0301", "hi 😀 there😀", "𝐀b 𝐀\u0301", "$1\\"),
]


@pytest.fixture(scope="module")
def rows(frame):
    texts = TEXTS + java_patterns.texts(Random(24), 300)
    return Rows(
        frame,
        {
            "s": texts,
            "t": [[None, "", "é-"][at % 3] for at in range(len(texts))],
            "n": pa.array([[None, *range(-1, 5)][at % 7] for at in range(len(texts))], pa.int32()),
        },
    )


def marked(pattern):
    """A call that shows where each match is, and what its first groups hold."""
    groups = "|".join(f"${number}" for number in range(min(Pattern.of(pattern, 17).groups, 2) + 1))
    return f"regexp_replace(s, {quoted(pattern)}, '<{groups}>')"


def test_each_function_decides_every_row(rows):
    counts = rows.check(
        "s rlike '(?i).*error.*|^the'",
        r"regexp_extract(s, '(?<=id=)(\\d+)|(a)(b)?', 3)",
        "regexp_substr(s, '(?i)[a-c]+')",
        r"regexp_extract_all(s, '(\\w)(\\d)?', 2)",
        r"regexp_count(s, '\\b')",
        r"regexp_instr(s, '[a-e](.)\\b', 1)",
        r"regexp_replace(s, '(?<key>\\w+)=(\\w*)', '\\$${key}\\\\$21')",
        r"regexp_replace(s, '\\s*', '')",
        r"regexp_replace(s, '(?i)A+', t)",
        "split(s, '(?=[A-Z])|,', n)",
        "split(s, '', n)",
    )
    assert all(count["equal"] > 100 for count in counts.values())


@pytest.mark.parametrize(
    "pattern",
    [
        r"(?m)^.|.$",
        r"(?md)^.|.$|(?-m:a$)",
        r"\R+|.\Z",
        r"(?i)\b(\w+)\s+\1\b|(?U:\b\w)",
        r"(?iu)[sk]|ǆ|[α-ς]|i",
        r"(?<=\d{1,3}|^,)(,)(?=(?:\d{3})++\D)",
        r"(?<![^\p{L}])[\p{IsL}&&[^a-b]]|\Q$1\\E",
        r"(?x) (?: (a) | (b) )+ # either" + "\n" + r" (?> 1 | 11 ) \ ?",
    ],
)
def test_javas_rules(rows, pattern):
    rows.check(marked(pattern))


def test_random_patterns(rows):
    random, calls = Random(24), []
    while len(calls) < 8:
        pattern = java_patterns.pattern(random)
        try:
            parsed = Pattern.of(pattern, 11)
            preparing.prepare(parsed, range(min(parsed.groups, 2) + 1))
        except UnsupportedArguments:
            continue
        calls.append(marked(pattern))
    rows.check(*calls, handed_over=0.1)


def test_what_only_utf16_decides_is_handed_over(rows):
    calls = "regexp_replace(s, 'x*', '-')", r"regexp_replace(s, '^.|\\n$', '-', 5)"
    for count in rows.check(*calls, handed_over=0.1).values():
        assert count.total() > count["equal"] + count["null"]


def test_the_size_of_null_follows_the_setting(rows):
    call = "size(regexp_extract_all(s, '(?i)(a)'))"
    assert rows.check(call, settings={ANSI: "false"})[call]["null"] == 0
    assert rows.check(call, settings={ANSI: "true"})[call]["null"] == 1


@pytest.mark.parametrize(
    ("call", "phrase"),
    [
        ("s rlike t", "a pattern that is not a constant"),
        ("regexp_extract(s, 'a', 1)", "a group that the pattern does not have"),
        ("regexp_replace(s, 'a', '$1')", "a replacement that Java rejects"),
    ],
)
def test_arguments_that_are_left_to_spark(rows, call, phrase):
    rows.refuses(call, phrase)


@pytest.mark.parametrize(
    "pattern",
    [
        *[
            r"\G",
            r"\X",
            r"\N{DASH}",
            r"\p{IsLatin}",
            r"(?c)a",
            r"\1(a)",
            r"(a\1)",
            r"(?iu)(a)\1",
            r"\ud83d",
            r"a{2}{3}",
            r"[a&&[b]c]",
        ],
        *[
            r"(?<=a*)b",
            r"(?<=(?:a|bc){2})",
            r"(a*)+",
            r"(?:(\w)b)*cb",
            r"(?=(a))b|.",
            r"(?:(a)+b?)+",
            r"(?:\R)+",
        ],
        *[
            r"(",
            r")",
            r"[a",
            r"a**",
            r"{1}",
            r"a{2,1}",
            r"[b-a]",
            r"\y",
            r"\0",
            r"(?<n>a)(?<n>b)",
            r"\k<n>",
            r"\x{110000}",
            r"(?:ab){99999}",
        ],
        "a\\",
        "(" * 2000,
    ],
    ids=lambda pattern: pattern[:20],
)
def test_patterns_that_are_left_to_spark(pattern):
    with pytest.raises(UnsupportedArguments):
        preparing.prepare(preparing.parsed(pattern, 17), [1])


def test_boundaries_are_ascii_from_java_19():
    assert Pattern.of(r"\b", 17).root != Pattern.of(r"\b", 21).root


def test_only_characters_that_may_be_new_to_java_are_in_doubt():
    doubtful = Pattern.of(r"\p{L}", 17).doubtful
    assert [sets.has(doubtful, ord(one)) for one in "aéж中😀₹ẞ\u0378"] == [False] * 6 + [True] * 2


def test_real_rows(frame):
    columns = [
        real_column("access-log-urls/requests.parquet", "referrer")[::10],
        real_column("online-retail/online_retail.parquet", "Description")[::500],
        real_column("wikipedia-mars/paragraphs.parquet", "text")[::4],
    ]
    Rows(frame, {"s": pa.concat_arrays(columns)}).check(
        r"regexp_count(s, '\\b')",
        r"regexp_extract_all(s, '\\p{Lu}\\p{Ll}+', 0)",
        "split(s, '(?<=[.!?。]) *(?=[^ ])')",
    )
