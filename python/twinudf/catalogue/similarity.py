"""How alike two strings are, and how they sound."""

from twinudf.catalogue import unicode
from twinudf.catalogue.entry import TEXT_TO_TEXT, Function, Kind, only
from twinudf.catalogue.options import Number, Option

_NAMES = ("levenshtein", "osa_distance", "damerau_levenshtein", "jaro_winkler", "fuzz_ratio")


def _measure(
    name: str,
    summary: str,
    details: str,
    example: tuple[str, str, float],
    *,
    limit: int = 32,
    options: tuple[Option, ...] = (),
    versus_spark: str = "",
) -> Function:
    """Two strings' sizes may multiply to 2 ** `limit`, or to anything if that is 0."""
    most = f"2^{limit} ({2 ** (limit // 2 - 10)} KiB each)"
    too_long = (
        f"The work is quadratic, so sizes in bytes that multiply to over {most} fail the query."
    )
    return Function(
        name=name,
        family="similarity",
        parameters=("a", "b"),
        options=options,
        signatures=only(
            Kind.STRING, Kind.STRING, Kind.INT if isinstance(example[2], int) else Kind.DOUBLE
        ),
        summary=summary,
        details=f"{details} It compares code points, and case counts.",
        bad_input=f"{too_long if limit else 'Any length will do.'} In invalid UTF-8, the first "
        "byte of a character gives its length.",
        row_error=f"the sizes of a and b must multiply to at most {most}, got {{0}} and {{1}} "
        "bytes. Cut them with substring."
        if limit
        else "",
        example=(example, (None, "a", None)),
        versus_spark=versus_spark,
        related=tuple(other for other in _NAMES if other != name),
    )


ENTRIES = (
    _measure(
        "levenshtein",
        "The fewest insertions, deletions and substitutions that turn one string into the other.",
        "A distance above `threshold` gives -1.",
        ("kitten", "sitting", 3),
        options=(Number("threshold", default=-1, least=0, most=2**31 - 1),),
        versus_spark="It equals Spark's `levenshtein`, which has no limit of size, gives NULL for "
        "a NULL threshold, and reads past a string whose last character is cut short.",
    ),
    _measure(
        "osa_distance",
        "Levenshtein's distance, where swapping two neighbours is one edit too.",
        "No part is edited twice, as in RapidFuzz's `OSA`.",
        ("CA", "ABC", 3),
    ),
    _measure(
        "damerau_levenshtein",
        "Levenshtein's distance with swaps, between whose letters more edits may fall.",
        "It equals RapidFuzz's `DamerauLevenshtein`. `osa_distance` is several times as fast.",
        ("CA", "ABC", 2),
        limit=24,
    ),
    _measure(
        "hamming",
        "The number of places at which two strings differ.",
        "Each place past the end of the shorter counts, as in RapidFuzz.",
        ("karolin", "kathrine", 4),
        limit=0,
    ),
    _measure(
        "jaro",
        "Jaro's similarity, from 0 to 1.",
        "It equals RapidFuzz's, so two empty strings give 1.",
        ("MARTHA", "MARHTA", 17 / 18),
    ),
    _measure(
        "jaro_winkler",
        "Jaro's similarity, raised for a common start.",
        "Above 0.7, each of up to four first characters closes a tenth of the gap to 1. It equals "
        "RapidFuzz's, so two empty strings give 1.",
        ("MARTHA", "MARHTA", 173 / 180),
    ),
    _measure(
        "fuzz_ratio",
        "The share of both strings that is in their longest common subsequence, from 0 to 100.",
        "It equals RapidFuzz's `fuzz.ratio`, so two empty strings give 100.",
        ("night", "nacht", 60.0),
    ),
    _measure(
        "jaccard",
        "Of the distinct n-grams in either string, the share that is in both.",
        "A string shorter than `n` is one gram, so two empty strings give 1.",
        ("night", "nacht", 1 / 7),
        limit=0,
        options=(Number("n", default=2, most=64),),
    ),
    Function(
        name="soundex",
        family="similarity",
        parameters=("text",),
        signatures=TEXT_TO_TEXT,
        summary="The American Soundex code of a name.",
        details="Only the letters A to Z count, in either case.",
        bad_input="A text that starts with any other character comes back unchanged.",
        example=(("Robert", "R163"), ("Émile", "Émile"), (None, None)),
        versus_spark="It equals Spark's `soundex`.",
        related=("nysiis", "strip_accents"),
    ),
    Function(
        name="nysiis",
        family="similarity",
        parameters=("text",),
        signatures=TEXT_TO_TEXT,
        summary="The NYSIIS code of a name, at its full length.",
        details="It equals jellyfish's, except that a combining mark is a character of its own.",
        bad_input="Other characters than A to Z stay, in upper case. Invalid UTF-8 becomes U+FFFD.",
        example=(("Catherine", "CATARAN"), ("Knight", "NAGT"), (None, None)),
        table=unicode.capitals,
        related=("soundex", "strip_accents"),
    ),
)
