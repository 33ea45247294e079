"""twinudf's functions as Spark columns. The first call registers the active session."""

# Generated from python/twinudf/catalogue by scripts/generate.py.

from __future__ import annotations

from typing import TYPE_CHECKING

from twinudf.spark.call import ColumnOrName, ColumnOrNumber, ColumnOrVector, call

if TYPE_CHECKING:
    from pyspark.sql import Column

__all__ = [
    "atan2",
    "auc",
    "aucpr",
    "average_precision",
    "base64",
    "chr",
    "cosine_similarity",
    "crc32",
    "damerau_levenshtein",
    "decimal_fraction",
    "dot",
    "find_in_set",
    "fuzz_ratio",
    "geohash",
    "gopher_quality",
    "hamming",
    "haversine",
    "ip_in_cidr",
    "jaccard",
    "jaro",
    "jaro_winkler",
    "l2_distance",
    "levenshtein",
    "lsh_bands",
    "luhn_check",
    "mask",
    "minhash",
    "ndcg",
    "norm",
    "normalize",
    "nysiis",
    "osa_distance",
    "precision_at_k",
    "recall_at_k",
    "reciprocal_rank",
    "simhash",
    "soundex",
    "strip_accents",
    "try_url_decode",
    "unbase64",
    "unhex",
    "url_decode",
    "url_encode",
    "url_quote",
    "word_count",
]


def url_decode(url: ColumnOrName) -> Column:
    """Decodes form-encoded text, and fails on a malformed escape.

    `+` becomes a space, and each run of `%XX` escapes is read as UTF-8. Invalid UTF-8, escaped or
    raw, becomes U+FFFD.

    NULL gives NULL. A malformed escape (`100%`, `%zz`) fails the query with `CANNOT_DECODE_URL`.

    A string argument is a column name.
    """
    return call("url_decode", url)


def try_url_decode(url: ColumnOrName) -> Column:
    """Decodes form-encoded text, and gives NULL for a malformed escape.

    `+` becomes a space, and each run of `%XX` escapes is read as UTF-8. Invalid UTF-8, escaped or
    raw, becomes U+FFFD.

    NULL gives NULL. A malformed escape (`100%`, `%zz`) gives NULL.

    A string argument is a column name.
    """
    return call("try_url_decode", url)


def url_encode(text: ColumnOrName) -> Column:
    """Encodes text as an HTML form does.

    ASCII letters, digits and `-._*` stay, a space becomes `+`, and every other byte becomes `%XX`.

    NULL gives NULL. Invalid UTF-8 is encoded as U+FFFD, `%EF%BF%BD`.

    A string argument is a column name.
    """
    return call("url_encode", text)


def url_quote(text: ColumnOrName) -> Column:
    """Percent-encodes text as RFC 3986 does.

    ASCII letters, digits and `-._~` stay, and every other byte becomes `%XX`.

    NULL gives NULL. Invalid UTF-8 is encoded as U+FFFD, `%EF%BF%BD`.

    A string argument is a column name.
    """
    return call("url_quote", text)


def word_count(text: ColumnOrName) -> Column:
    """Counts the runs of characters above U+0020.

    Spaces and the control characters below them separate words. A no-break space (U+00A0) does not,
    so the count can differ from that of Python's `str.split`.

    NULL gives NULL. Bytes of invalid UTF-8 count as part of a word.

    A string argument is a column name.
    """
    return call("word_count", text)


def levenshtein(a: ColumnOrName, b: ColumnOrName, *, threshold: int | None = None) -> Column:
    """The fewest insertions, deletions and substitutions that turn one string into the other.

    A distance above `threshold` gives -1. It compares code points, and case counts.

    NULL gives NULL. The work is quadratic, so sizes in bytes that multiply to over 2^32 (64 KiB
    each) fail the query. In invalid UTF-8, the first byte of a character gives its length.

    A string argument is a column name.
    """
    return call("levenshtein", a, b, options=[threshold])


def osa_distance(a: ColumnOrName, b: ColumnOrName) -> Column:
    """Levenshtein's distance, where swapping two neighbours is one edit too.

    No part is edited twice, as in RapidFuzz's `OSA`. It compares code points, and case counts.

    NULL gives NULL. The work is quadratic, so sizes in bytes that multiply to over 2^32 (64 KiB
    each) fail the query. In invalid UTF-8, the first byte of a character gives its length.

    A string argument is a column name.
    """
    return call("osa_distance", a, b)


def damerau_levenshtein(a: ColumnOrName, b: ColumnOrName) -> Column:
    """Levenshtein's distance with swaps, between whose letters more edits may fall.

    It equals RapidFuzz's `DamerauLevenshtein`. `osa_distance` is several times as fast. It compares
    code points, and case counts.

    NULL gives NULL. The work is quadratic, so sizes in bytes that multiply to over 2^24 (4 KiB
    each) fail the query. In invalid UTF-8, the first byte of a character gives its length.

    A string argument is a column name.
    """
    return call("damerau_levenshtein", a, b)


def hamming(a: ColumnOrName, b: ColumnOrName) -> Column:
    """The number of places at which two strings differ.

    Each place past the end of the shorter counts, as in RapidFuzz. It compares code points, and
    case counts.

    NULL gives NULL. Any length will do. In invalid UTF-8, the first byte of a character gives its
    length.

    A string argument is a column name.
    """
    return call("hamming", a, b)


def jaro(a: ColumnOrName, b: ColumnOrName) -> Column:
    """Jaro's similarity, from 0 to 1.

    It equals RapidFuzz's, so two empty strings give 1. It compares code points, and case counts.

    NULL gives NULL. The work is quadratic, so sizes in bytes that multiply to over 2^32 (64 KiB
    each) fail the query. In invalid UTF-8, the first byte of a character gives its length.

    A string argument is a column name.
    """
    return call("jaro", a, b)


def jaro_winkler(a: ColumnOrName, b: ColumnOrName) -> Column:
    """Jaro's similarity, raised for a common start.

    Above 0.7, each of up to four first characters closes a tenth of the gap to 1. It equals
    RapidFuzz's, so two empty strings give 1. It compares code points, and case counts.

    NULL gives NULL. The work is quadratic, so sizes in bytes that multiply to over 2^32 (64 KiB
    each) fail the query. In invalid UTF-8, the first byte of a character gives its length.

    A string argument is a column name.
    """
    return call("jaro_winkler", a, b)


def fuzz_ratio(a: ColumnOrName, b: ColumnOrName) -> Column:
    """The share of both strings that is in their longest common subsequence, from 0 to 100.

    It equals RapidFuzz's `fuzz.ratio`, so two empty strings give 100. It compares code points, and
    case counts.

    NULL gives NULL. The work is quadratic, so sizes in bytes that multiply to over 2^32 (64 KiB
    each) fail the query. In invalid UTF-8, the first byte of a character gives its length.

    A string argument is a column name.
    """
    return call("fuzz_ratio", a, b)


def jaccard(a: ColumnOrName, b: ColumnOrName, *, n: int = 2) -> Column:
    """Of the distinct n-grams in either string, the share that is in both.

    A string shorter than `n` is one gram, so two empty strings give 1. It compares code points, and
    case counts.

    NULL gives NULL. Any length will do. In invalid UTF-8, the first byte of a character gives its
    length.

    A string argument is a column name.
    """
    return call("jaccard", a, b, options=[n])


def soundex(text: ColumnOrName) -> Column:
    """The American Soundex code of a name.

    Only the letters A to Z count, in either case.

    NULL gives NULL. A text that starts with any other character comes back unchanged.

    A string argument is a column name.
    """
    return call("soundex", text)


def nysiis(text: ColumnOrName) -> Column:
    """The NYSIIS code of a name, at its full length.

    It equals jellyfish's, except that a combining mark is a character of its own.

    NULL gives NULL. Other characters than A to Z stay, in upper case. Invalid UTF-8 becomes U+FFFD.

    A string argument is a column name.
    """
    return call("nysiis", text)


def minhash(
    text: ColumnOrName, *, size: int = 5, unit: str = "word", hashes: int = 128, seed: int = 0
) -> Column:
    """A signature. The share of places at which two agree estimates Jaccard's index.

    A shingle is `size` words or characters in a row, or all of a shorter text. docs/corpus.md
    states it in Python.

    NULL gives NULL. A text with no word, or no character, gives NULL. Invalid UTF-8 is hashed as it
    is.

    A string argument is a column name.
    """
    return call("minhash", text, options=[size, unit, hashes, seed])


def lsh_bands(signature: ColumnOrName, *, bands: int = 16) -> Column:
    """A key for each band of a MinHash signature. Texts that share one are candidates.

    A key includes its band's number, so one join serves all the bands. docs/corpus.md states it in
    Python.

    NULL gives NULL. A NULL element gives NULL. A length that is not a positive multiple of `bands`
    fails the query.

    A string argument is a column name.
    """
    return call("lsh_bands", signature, options=[bands])


def simhash(text: ColumnOrName, *, size: int = 1, unit: str = "word") -> Column:
    """64 bits, of which few differ between similar texts: see `bit_count(a ^ b)`.

    A shingle is `size` words or characters in a row, or all of a shorter text. docs/corpus.md
    states it in Python.

    NULL gives NULL. A text with no word, or no character, gives NULL. Invalid UTF-8 is hashed as it
    is.

    A string argument is a column name.
    """
    return call("simhash", text, options=[size, unit])


def strip_accents(text: ColumnOrName) -> Column:
    """Takes the accents off Latin, Greek and Cyrillic letters.

    Letters that Unicode does not decompose, such as ø and ł, stay, and so do the marks of other
    scripts. docs/corpus.md states it in Python.

    NULL gives NULL. Invalid UTF-8 becomes U+FFFD.

    A string argument is a column name.
    """
    return call("strip_accents", text)


def gopher_quality(text: ColumnOrName) -> Column:
    """The signals of Gopher's quality filter for English, and its verdict.

    They come from one pass over the text. docs/corpus.md states it in Python.

    NULL gives NULL. A ratio with nothing to divide by is 0. Invalid UTF-8 counts as U+FFFD.

    A string argument is a column name.
    """
    return call("gopher_quality", text)


def cosine_similarity(a: ColumnOrVector, b: ColumnOrVector) -> Column:
    """The cosine of the angle between two vectors.

    It never overflows and stays within [-1, 1]. The twins add in double precision and in one order,
    so they agree to the last bit. A float column beside a double column gives DOUBLE. A constant
    vector is not copied for each row. It is cast to the type of the column beside it, so keep it
    within FLOAT's range for a float column.

    NULL gives NULL. A zero or empty vector, or a NULL element, gives NULL. A NaN or infinite
    element gives NaN. Vectors of unequal length fail the query.

    A string argument is a column name; a list of numbers is a constant vector.
    """
    return call("cosine_similarity", a, b)


def dot(a: ColumnOrVector, b: ColumnOrVector) -> Column:
    """The inner product of two vectors.

    It adds, and takes a constant vector, as `cosine_similarity` does. Empty vectors give 0.

    NULL gives NULL. A NULL element gives NULL. Vectors of unequal length fail the query. A product
    beyond DOUBLE's range gives infinity or NaN.

    A string argument is a column name; a list of numbers is a constant vector.
    """
    return call("dot", a, b)


def l2_distance(a: ColumnOrVector, b: ColumnOrVector) -> Column:
    """The Euclidean distance between two vectors.

    It adds, and takes a constant vector, as `cosine_similarity` does. No square overflows or
    underflows.

    NULL gives NULL. A NULL element gives NULL. Vectors of unequal length fail the query.

    A string argument is a column name; a list of numbers is a constant vector.
    """
    return call("l2_distance", a, b)


def norm(vector: ColumnOrVector) -> Column:
    """The Euclidean length of a vector.

    It adds in double precision, and no square overflows or underflows.

    NULL gives NULL. A NULL element gives NULL.

    A string argument is a column name; a list of numbers is a constant vector.
    """
    return call("norm", vector)


def normalize(vector: ColumnOrVector) -> Column:
    """A vector divided by its Euclidean length.

    An empty vector stays empty.

    NULL gives NULL. A zero vector, or a NULL element, gives NULL.

    A string argument is a column name; a list of numbers is a constant vector.
    """
    return call("normalize", vector)


def base64(data: ColumnOrName, *, lines: str | None = None) -> Column:
    """Bytes in Base64.

    With `mime`, CR LF follows each 76 characters that are not the last. That is the default, unless
    Spark's `spark.sql.chunkBase64String.enabled` is false.

    NULL gives NULL. Any bytes will do.

    A string argument is a column name.
    """
    return call("base64", data, options=[lines])


def unbase64(text: ColumnOrName) -> Column:
    """The bytes that a text in Base64 stands for.

    Characters outside the alphabet are skipped, and padding may be left out.

    NULL gives NULL. Misplaced padding, data after it, or a last group of one fails the query.

    A string argument is a column name.
    """
    return call("unbase64", text)


def crc32(data: ColumnOrName) -> Column:
    """The CRC-32 checksum of some bytes.

    It is that of zlib.

    NULL gives NULL. Any bytes will do.

    A string argument is a column name.
    """
    return call("crc32", data)


def unhex(text: ColumnOrName) -> Column:
    """The bytes that hexadecimal digits stand for.

    An odd number of digits is read as if a 0 came first.

    NULL gives NULL. Any other character gives NULL.

    A string argument is a column name.
    """
    return call("unhex", text)


def luhn_check(text: ColumnOrName) -> Column:
    """Whether a number, such as a card's, passes Luhn's check.

    Decimal digits of any script below U+10000 count.

    NULL gives NULL. An empty text, or any other character, gives false.

    A string argument is a column name.
    """
    return call("luhn_check", text)


def mask(
    text: ColumnOrName,
    *,
    upper: str | None = "X",
    lower: str | None = "x",
    digit: str | None = "n",
    other: str | None = None,
) -> Column:
    """Replaces each upper-case letter, lower-case letter, digit and other character.

    A NULL option keeps its characters. One above U+FFFF counts as two others.

    NULL gives NULL. Invalid UTF-8 counts as U+FFFD.

    A string argument is a column name.
    """
    return call("mask", text, options=[upper, lower, digit, other])


def find_in_set(item: ColumnOrName, items: ColumnOrName) -> Column:
    """The place of a string in a comma-separated list, from 1, or 0.

    It compares bytes, whatever the collation.

    NULL gives NULL. An item that holds a comma gives 0.

    A string argument is a column name.
    """
    return call("find_in_set", item, items)


def chr(code: ColumnOrNumber) -> Column:
    """The Latin-1 character of a number's lowest byte.

    So 65 and 321 both give A.

    NULL gives NULL. A negative number gives the empty string.

    A string argument is a column name.
    """
    return call("chr", code)


def atan2(y: ColumnOrNumber, x: ColumnOrNumber) -> Column:
    """The angle of the point (x, y), in radians.

    A negative zero counts as zero. The twins agree to the last bit.

    NULL gives NULL. NaN gives NaN.

    A string argument is a column name.
    """
    return call("atan2", y, x)


def ip_in_cidr(address: ColumnOrName, network: ColumnOrName) -> Column:
    """Whether an IPv4 or IPv6 address lies in a network.

    It is `ip_address(address) in ip_network(network, strict=False)` of Python's `ipaddress`. So an
    address of the other version gives false, ::ffff:10.0.0.1 included.

    NULL gives NULL. A malformed address gives NULL. A malformed network fails the query.

    A string argument is a column name, except for `network`.
    """
    return call("ip_in_cidr", address, network)


def haversine(
    lat1: ColumnOrNumber, lon1: ColumnOrNumber, lat2: ColumnOrNumber, lon2: ColumnOrNumber
) -> Column:
    """The great-circle distance between two places, in kilometres.

    Angles are in degrees, and the sphere has the Earth's mean radius, 6,371.0088 km. The twins
    agree to a micrometre.

    NULL gives NULL. NaN gives NULL. A latitude beyond 90 or a longitude beyond 360 fails the query.

    A string argument is a column name.
    """
    return call("haversine", lat1, lon1, lat2, lon2)


def geohash(lat: ColumnOrNumber, lon: ColumnOrNumber, *, precision: int = 12) -> Column:
    """The name of the geohash cell that holds a place, in `precision` characters.

    Angles are in degrees. A place on a border is in the cell to its north or east.

    NULL gives NULL. NaN gives NULL. A latitude beyond 90 or a longitude beyond 180 fails the query.

    A string argument is a column name.
    """
    return call("geohash", lat, lon, options=[precision])


def decimal_fraction(value: ColumnOrName) -> Column:
    """The value less its integer part.

    The result keeps the sign, precision and scale of the argument.

    NULL gives NULL. No value fails.

    A string argument is a column name.
    """
    return call("decimal_fraction", value)


def ndcg(
    scores: ColumnOrName, labels: ColumnOrName, *, k: int | None = None, convention: str = "twinudf"
) -> Column:
    """Normalised discounted cumulative gain.

    The convention sets the gain. A list with nothing relevant gives NULL, or what the library that
    `convention` names gives. An item is relevant if its label is positive, and not retrieved if its
    score is NULL. Ties are averaged, or for aucpr taken as one threshold. The twins agree to 1e-12.

    NULL gives NULL. Lists of unequal length, a NaN, or a label over 1e38 (900 where the gain is
    exponential) fail the query. So does a negative label, unless the convention's peer takes it,
    and a NULL label, except under `trec`: there it is 0, and a list of them gives NULL.

    A string argument is a column name.
    """
    return call("ndcg", scores, labels, options=[k, convention])


def average_precision(
    scores: ColumnOrName, labels: ColumnOrName, *, k: int | None = None, convention: str = "twinudf"
) -> Column:
    """The mean of the precision at each relevant item.

    The convention sets the divisor. A list with nothing relevant gives NULL, or what the library
    that `convention` names gives. An item is relevant if its label is positive, and not retrieved
    if its score is NULL. Ties are averaged, or for aucpr taken as one threshold. The twins agree to
    1e-12.

    NULL gives NULL. Lists of unequal length, a NaN, or a label over 1e38 (900 where the gain is
    exponential) fail the query. So does a negative label, unless the convention's peer takes it,
    and a NULL label, except under `trec`: there it is 0, and a list of them gives NULL.

    A string argument is a column name.
    """
    return call("average_precision", scores, labels, options=[k, convention])


def precision_at_k(
    scores: ColumnOrName, labels: ColumnOrName, *, k: int | None = None, convention: str = "twinudf"
) -> Column:
    """The share of the first k items that is relevant.

    The convention sets the divisor of a list shorter than k. A list with nothing relevant gives
    NULL, or what the library that `convention` names gives. An item is relevant if its label is
    positive, and not retrieved if its score is NULL. Ties are averaged, or for aucpr taken as one
    threshold. The twins agree to 1e-12.

    NULL gives NULL. Lists of unequal length, a NaN, or a label over 1e38 (900 where the gain is
    exponential) fail the query. So does a negative label, unless the convention's peer takes it,
    and a NULL label, except under `trec`: there it is 0, and a list of them gives NULL.

    A string argument is a column name.
    """
    return call("precision_at_k", scores, labels, options=[k, convention])


def recall_at_k(
    scores: ColumnOrName, labels: ColumnOrName, *, k: int | None = None, convention: str = "twinudf"
) -> Column:
    """The share of the relevant items that is among the first k.

    A list with nothing relevant gives NULL, or what the library that `convention` names gives. An
    item is relevant if its label is positive, and not retrieved if its score is NULL. Ties are
    averaged, or for aucpr taken as one threshold. The twins agree to 1e-12.

    NULL gives NULL. Lists of unequal length, a NaN, or a label over 1e38 (900 where the gain is
    exponential) fail the query. So does a negative label, unless the convention's peer takes it,
    and a NULL label, except under `trec`: there it is 0, and a list of them gives NULL.

    A string argument is a column name.
    """
    return call("recall_at_k", scores, labels, options=[k, convention])


def reciprocal_rank(
    scores: ColumnOrName, labels: ColumnOrName, *, k: int | None = None, convention: str = "twinudf"
) -> Column:
    """One over the rank of the first relevant item.

    It is 0 if none is among the first k. A list with nothing relevant gives NULL, or what the
    library that `convention` names gives. An item is relevant if its label is positive, and not
    retrieved if its score is NULL. Ties are averaged, or for aucpr taken as one threshold. The
    twins agree to 1e-12.

    NULL gives NULL. Lists of unequal length, a NaN, or a label over 1e38 (900 where the gain is
    exponential) fail the query. So does a negative label, unless the convention's peer takes it,
    and a NULL label, except under `trec`: there it is 0, and a list of them gives NULL.

    A string argument is a column name.
    """
    return call("reciprocal_rank", scores, labels, options=[k, convention])


def auc(scores: ColumnOrName, labels: ColumnOrName, *, convention: str = "twinudf") -> Column:
    """The area under the ROC curve.

    A list of one class gives NULL. By default a label under 1 is that share of a relevant item, and
    another library's `convention` has that library's classes. An item is relevant if its label is
    positive, and not retrieved if its score is NULL. Ties are averaged, or for aucpr taken as one
    threshold. The twins agree to 1e-12.

    NULL gives NULL. Lists of unequal length, a NaN, or a label over 1e38 (900 where the gain is
    exponential) fail the query. So does a negative label, unless the convention's peer takes it,
    and a NULL label, except under `trec`: there it is 0, and a list of them gives NULL.

    A string argument is a column name.
    """
    return call("auc", scores, labels, options=[convention])


def aucpr(scores: ColumnOrName, labels: ColumnOrName, *, convention: str = "twinudf") -> Column:
    """The area under the precision-recall curve.

    The convention sets how its points are joined. A list of one class gives NULL. By default a
    label under 1 is that share of a relevant item, and another library's `convention` has that
    library's classes. An item is relevant if its label is positive, and not retrieved if its score
    is NULL. Ties are averaged, or for aucpr taken as one threshold. The twins agree to 1e-12.

    NULL gives NULL. Lists of unequal length, a NaN, or a label over 1e38 (900 where the gain is
    exponential) fail the query. So does a negative label, unless the convention's peer takes it,
    and a NULL label, except under `trec`: there it is 0, and a list of them gives NULL.

    A string argument is a column name.
    """
    return call("aucpr", scores, labels, options=[convention])
