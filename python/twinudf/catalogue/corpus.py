"""Cleaning and deduplicating text for training sets."""

from twinudf.catalogue import unicode
from twinudf.catalogue.entry import TEXT_TO_TEXT, Function, Kind, only
from twinudf.catalogue.options import Choice, Number

_UNIT = Choice("unit", choices=("word", "character"))
_STATED = "docs/corpus.md states it in Python."
_SHINGLES = "A shingle is `size` words or characters in a row, or all of a shorter text."
_NO_SHINGLE = "A text with no word, or no character, gives NULL. Invalid UTF-8 is hashed as it is."

ENTRIES = (
    Function(
        name="minhash",
        family="corpus",
        parameters=("text",),
        options=(
            Number("size", default=5, most=64),
            _UNIT,
            Number("hashes", default=128, most=4096),
            Number("seed", default=0, least=0),
        ),
        signatures=only(Kind.STRING, Kind.INT_ARRAY),
        summary="A signature. The share of places at which two agree estimates Jaccard's index.",
        details=f"{_SHINGLES} {_STATED}",
        bad_input=_NO_SHINGLE,
        example=(("to be or not to be", [19994164, 291285716]), (" ", None), (None, None)),
        example_options=(2, "word", 2),
        related=("lsh_bands", "simhash", "jaccard"),
    ),
    Function(
        name="lsh_bands",
        family="corpus",
        parameters=("signature",),
        options=(Number("bands", default=16, most=4096),),
        signatures=only(Kind.INT_ARRAY, Kind.LONG_ARRAY),
        summary="A key for each band of a MinHash signature. Texts that share one are candidates.",
        details=f"A key includes its band's number, so one join serves all the bands. {_STATED}",
        bad_input="A NULL element gives NULL. A length that is not a positive multiple of `bands` "
        "fails the query.",
        row_error="the signature's length must be a positive multiple of bands, got {0}.",
        example=(([7, 8, 7, 8], [345194882807311350, 362784290203537715]), (None, None)),
        example_options=(2,),
        related=("minhash",),
    ),
    Function(
        name="simhash",
        family="corpus",
        parameters=("text",),
        options=(Number("size", default=1, most=64), _UNIT),
        signatures=only(Kind.STRING, Kind.LONG),
        summary="64 bits, of which few differ between similar texts: see `bit_count(a ^ b)`.",
        details=f"{_SHINGLES} {_STATED}",
        bad_input=_NO_SHINGLE,
        example=(("to be or not to be", 44222240182927982), ("", None), (None, None)),
        related=("minhash",),
    ),
    Function(
        name="strip_accents",
        family="corpus",
        parameters=("text",),
        signatures=TEXT_TO_TEXT,
        summary="Takes the accents off Latin, Greek and Cyrillic letters.",
        details="Letters that Unicode does not decompose, such as ø and ł, stay, and so do the "
        f"marks of other scripts. {_STATED}",
        bad_input="Invalid UTF-8 becomes U+FFFD.",
        example=(("Crème brûlée, Łódź", "Creme brulee, Łodz"), (None, None)),
        table=unicode.bare_letters,
    ),
    Function(
        name="gopher_quality",
        family="corpus",
        parameters=("text",),
        signatures=only(Kind.STRING, Kind.QUALITY),
        summary="The signals of Gopher's quality filter for English, and its verdict.",
        details=f"They come from one pass over the text. {_STATED}",
        bad_input="A ratio with nothing to divide by is 0. Invalid UTF-8 counts as U+FFFD.",
        example=(("- the #1\nof...", (4, 2.75, 0.25, 0.25, 0.5, 0.5, 0.5, 1, False)), (None, None)),
        table=unicode.classes,
        related=("word_count",),
    ),
)
