"""twinudf's functions on arrays and series, on the host or on a GPU. Imports no Spark."""

# Generated from python/twinudf/catalogue by scripts/generate.py.

from typing import Any

from twinudf.compute.entry import apply
from twinudf.compute.entry import call as _call

__all__ = [
    "apply",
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


def url_decode(url: Any, *, device: str = "auto") -> Any:
    """Decodes form-encoded text, and fails on a malformed escape.

    `+` becomes a space, and each run of `%XX` escapes is read as UTF-8. Invalid UTF-8, escaped or
    raw, becomes U+FFFD.

    NULL gives NULL. A malformed escape (`100%`, `%zz`) fails the query with `CANNOT_DECODE_URL`.

    Returns the kind of container that it was given.
    """
    return _call("url_decode", url, device=device)


def try_url_decode(url: Any, *, device: str = "auto") -> Any:
    """Decodes form-encoded text, and gives NULL for a malformed escape.

    `+` becomes a space, and each run of `%XX` escapes is read as UTF-8. Invalid UTF-8, escaped or
    raw, becomes U+FFFD.

    NULL gives NULL. A malformed escape (`100%`, `%zz`) gives NULL.

    Returns the kind of container that it was given.
    """
    return _call("try_url_decode", url, device=device)


def url_encode(text: Any, *, device: str = "auto") -> Any:
    """Encodes text as an HTML form does.

    ASCII letters, digits and `-._*` stay, a space becomes `+`, and every other byte becomes `%XX`.

    NULL gives NULL. Invalid UTF-8 is encoded as U+FFFD, `%EF%BF%BD`.

    Returns the kind of container that it was given.
    """
    return _call("url_encode", text, device=device)


def url_quote(text: Any, *, device: str = "auto") -> Any:
    """Percent-encodes text as RFC 3986 does.

    ASCII letters, digits and `-._~` stay, and every other byte becomes `%XX`.

    NULL gives NULL. Invalid UTF-8 is encoded as U+FFFD, `%EF%BF%BD`.

    Returns the kind of container that it was given.
    """
    return _call("url_quote", text, device=device)


def word_count(text: Any, *, device: str = "auto") -> Any:
    """Counts the runs of characters above U+0020.

    Spaces and the control characters below them separate words. A no-break space (U+00A0) does not,
    so the count can differ from that of Python's `str.split`.

    NULL gives NULL. Bytes of invalid UTF-8 count as part of a word.

    Returns the kind of container that it was given.
    """
    return _call("word_count", text, device=device)


def levenshtein(a: Any, b: Any, *, threshold: int | None = None, device: str = "auto") -> Any:
    """The fewest insertions, deletions and substitutions that turn one string into the other.

    A distance above `threshold` gives -1. It compares code points, and case counts.

    NULL gives NULL. The work is quadratic, so sizes in bytes that multiply to over 2^32 (64 KiB
    each) fail the query. In invalid UTF-8, the first byte of a character gives its length.

    Returns the kind of container that it was given. A lone value is a constant.
    """
    return _call("levenshtein", a, b, options=[threshold], device=device)


def osa_distance(a: Any, b: Any, *, device: str = "auto") -> Any:
    """Levenshtein's distance, where swapping two neighbours is one edit too.

    No part is edited twice, as in RapidFuzz's `OSA`. It compares code points, and case counts.

    NULL gives NULL. The work is quadratic, so sizes in bytes that multiply to over 2^32 (64 KiB
    each) fail the query. In invalid UTF-8, the first byte of a character gives its length.

    Returns the kind of container that it was given. A lone value is a constant.
    """
    return _call("osa_distance", a, b, device=device)


def damerau_levenshtein(a: Any, b: Any, *, device: str = "auto") -> Any:
    """Levenshtein's distance with swaps, between whose letters more edits may fall.

    It equals RapidFuzz's `DamerauLevenshtein`. `osa_distance` is several times as fast. It compares
    code points, and case counts.

    NULL gives NULL. The work is quadratic, so sizes in bytes that multiply to over 2^24 (4 KiB
    each) fail the query. In invalid UTF-8, the first byte of a character gives its length.

    Returns the kind of container that it was given. A lone value is a constant.
    """
    return _call("damerau_levenshtein", a, b, device=device)


def hamming(a: Any, b: Any, *, device: str = "auto") -> Any:
    """The number of places at which two strings differ.

    Each place past the end of the shorter counts, as in RapidFuzz. It compares code points, and
    case counts.

    NULL gives NULL. Any length will do. In invalid UTF-8, the first byte of a character gives its
    length.

    Returns the kind of container that it was given. A lone value is a constant.
    """
    return _call("hamming", a, b, device=device)


def jaro(a: Any, b: Any, *, device: str = "auto") -> Any:
    """Jaro's similarity, from 0 to 1.

    It equals RapidFuzz's, so two empty strings give 1. It compares code points, and case counts.

    NULL gives NULL. The work is quadratic, so sizes in bytes that multiply to over 2^32 (64 KiB
    each) fail the query. In invalid UTF-8, the first byte of a character gives its length.

    Returns the kind of container that it was given. A lone value is a constant.
    """
    return _call("jaro", a, b, device=device)


def jaro_winkler(a: Any, b: Any, *, device: str = "auto") -> Any:
    """Jaro's similarity, raised for a common start.

    Above 0.7, each of up to four first characters closes a tenth of the gap to 1. It equals
    RapidFuzz's, so two empty strings give 1. It compares code points, and case counts.

    NULL gives NULL. The work is quadratic, so sizes in bytes that multiply to over 2^32 (64 KiB
    each) fail the query. In invalid UTF-8, the first byte of a character gives its length.

    Returns the kind of container that it was given. A lone value is a constant.
    """
    return _call("jaro_winkler", a, b, device=device)


def fuzz_ratio(a: Any, b: Any, *, device: str = "auto") -> Any:
    """The share of both strings that is in their longest common subsequence, from 0 to 100.

    It equals RapidFuzz's `fuzz.ratio`, so two empty strings give 100. It compares code points, and
    case counts.

    NULL gives NULL. The work is quadratic, so sizes in bytes that multiply to over 2^32 (64 KiB
    each) fail the query. In invalid UTF-8, the first byte of a character gives its length.

    Returns the kind of container that it was given. A lone value is a constant.
    """
    return _call("fuzz_ratio", a, b, device=device)


def jaccard(a: Any, b: Any, *, n: int = 2, device: str = "auto") -> Any:
    """Of the distinct n-grams in either string, the share that is in both.

    A string shorter than `n` is one gram, so two empty strings give 1. It compares code points, and
    case counts.

    NULL gives NULL. Any length will do. In invalid UTF-8, the first byte of a character gives its
    length.

    Returns the kind of container that it was given. A lone value is a constant.
    """
    return _call("jaccard", a, b, options=[n], device=device)


def soundex(text: Any, *, device: str = "auto") -> Any:
    """The American Soundex code of a name.

    Only the letters A to Z count, in either case.

    NULL gives NULL. A text that starts with any other character comes back unchanged.

    Returns the kind of container that it was given.
    """
    return _call("soundex", text, device=device)


def nysiis(text: Any, *, device: str = "auto") -> Any:
    """The NYSIIS code of a name, at its full length.

    It equals jellyfish's, except that a combining mark is a character of its own.

    NULL gives NULL. Other characters than A to Z stay, in upper case. Invalid UTF-8 becomes U+FFFD.

    Returns the kind of container that it was given.
    """
    return _call("nysiis", text, device=device)


def minhash(
    text: Any,
    *,
    size: int = 5,
    unit: str = "word",
    hashes: int = 128,
    seed: int = 0,
    device: str = "auto",
) -> Any:
    """A signature. The share of places at which two agree estimates Jaccard's index.

    A shingle is `size` words or characters in a row, or all of a shorter text. docs/corpus.md
    states it in Python.

    NULL gives NULL. A text with no word, or no character, gives NULL. Invalid UTF-8 is hashed as it
    is.

    Returns the kind of container that it was given.
    """
    return _call("minhash", text, options=[size, unit, hashes, seed], device=device)


def lsh_bands(signature: Any, *, bands: int = 16, device: str = "auto") -> Any:
    """A key for each band of a MinHash signature. Texts that share one are candidates.

    A key includes its band's number, so one join serves all the bands. docs/corpus.md states it in
    Python.

    NULL gives NULL. A NULL element gives NULL. A length that is not a positive multiple of `bands`
    fails the query.

    Returns the kind of container that it was given.
    """
    return _call("lsh_bands", signature, options=[bands], device=device)


def simhash(text: Any, *, size: int = 1, unit: str = "word", device: str = "auto") -> Any:
    """64 bits, of which few differ between similar texts: see `bit_count(a ^ b)`.

    A shingle is `size` words or characters in a row, or all of a shorter text. docs/corpus.md
    states it in Python.

    NULL gives NULL. A text with no word, or no character, gives NULL. Invalid UTF-8 is hashed as it
    is.

    Returns the kind of container that it was given.
    """
    return _call("simhash", text, options=[size, unit], device=device)


def strip_accents(text: Any, *, device: str = "auto") -> Any:
    """Takes the accents off Latin, Greek and Cyrillic letters.

    Letters that Unicode does not decompose, such as ø and ł, stay, and so do the marks of other
    scripts. docs/corpus.md states it in Python.

    NULL gives NULL. Invalid UTF-8 becomes U+FFFD.

    Returns the kind of container that it was given.
    """
    return _call("strip_accents", text, device=device)


def gopher_quality(text: Any, *, device: str = "auto") -> Any:
    """The signals of Gopher's quality filter for English, and its verdict.

    They come from one pass over the text. docs/corpus.md states it in Python.

    NULL gives NULL. A ratio with nothing to divide by is 0. Invalid UTF-8 counts as U+FFFD.

    Returns the kind of container that it was given.
    """
    return _call("gopher_quality", text, device=device)


def cosine_similarity(a: Any, b: Any, *, device: str = "auto") -> Any:
    """The cosine of the angle between two vectors.

    It never overflows and stays within [-1, 1]. The twins add in double precision and in one order,
    so they agree to the last bit. A float column beside a double column gives DOUBLE. A constant
    vector is not copied for each row. It is cast to the type of the column beside it, so keep it
    within FLOAT's range for a float column.

    NULL gives NULL. A zero or empty vector, or a NULL element, gives NULL. A NaN or infinite
    element gives NaN. Vectors of unequal length fail the query.

    Returns the kind of container that it was given. A flat list or array is a constant vector.
    """
    return _call("cosine_similarity", a, b, device=device)


def dot(a: Any, b: Any, *, device: str = "auto") -> Any:
    """The inner product of two vectors.

    It adds, and takes a constant vector, as `cosine_similarity` does. Empty vectors give 0.

    NULL gives NULL. A NULL element gives NULL. Vectors of unequal length fail the query. A product
    beyond DOUBLE's range gives infinity or NaN.

    Returns the kind of container that it was given. A flat list or array is a constant vector.
    """
    return _call("dot", a, b, device=device)


def l2_distance(a: Any, b: Any, *, device: str = "auto") -> Any:
    """The Euclidean distance between two vectors.

    It adds, and takes a constant vector, as `cosine_similarity` does. No square overflows or
    underflows.

    NULL gives NULL. A NULL element gives NULL. Vectors of unequal length fail the query.

    Returns the kind of container that it was given. A flat list or array is a constant vector.
    """
    return _call("l2_distance", a, b, device=device)


def norm(vector: Any, *, device: str = "auto") -> Any:
    """The Euclidean length of a vector.

    It adds in double precision, and no square overflows or underflows.

    NULL gives NULL. A NULL element gives NULL.

    Returns the kind of container that it was given. A flat list or array is a constant vector.
    """
    return _call("norm", vector, device=device)


def normalize(vector: Any, *, device: str = "auto") -> Any:
    """A vector divided by its Euclidean length.

    An empty vector stays empty.

    NULL gives NULL. A zero vector, or a NULL element, gives NULL.

    Returns the kind of container that it was given. A flat list or array is a constant vector.
    """
    return _call("normalize", vector, device=device)


def base64(data: Any, *, lines: str | None = None, device: str = "auto") -> Any:
    """Bytes in Base64.

    With `mime`, CR LF follows each 76 characters that are not the last. That is the default, unless
    Spark's `spark.sql.chunkBase64String.enabled` is false.

    NULL gives NULL. Any bytes will do.

    Returns the kind of container that it was given.
    """
    return _call("base64", data, options=[lines], device=device)


def unbase64(text: Any, *, device: str = "auto") -> Any:
    """The bytes that a text in Base64 stands for.

    Characters outside the alphabet are skipped, and padding may be left out.

    NULL gives NULL. Misplaced padding, data after it, or a last group of one fails the query.

    Returns the kind of container that it was given.
    """
    return _call("unbase64", text, device=device)


def crc32(data: Any, *, device: str = "auto") -> Any:
    """The CRC-32 checksum of some bytes.

    It is that of zlib.

    NULL gives NULL. Any bytes will do.

    Returns the kind of container that it was given.
    """
    return _call("crc32", data, device=device)


def unhex(text: Any, *, device: str = "auto") -> Any:
    """The bytes that hexadecimal digits stand for.

    An odd number of digits is read as if a 0 came first.

    NULL gives NULL. Any other character gives NULL.

    Returns the kind of container that it was given.
    """
    return _call("unhex", text, device=device)


def luhn_check(text: Any, *, device: str = "auto") -> Any:
    """Whether a number, such as a card's, passes Luhn's check.

    Decimal digits of any script below U+10000 count.

    NULL gives NULL. An empty text, or any other character, gives false.

    Returns the kind of container that it was given.
    """
    return _call("luhn_check", text, device=device)


def mask(
    text: Any,
    *,
    upper: str | None = "X",
    lower: str | None = "x",
    digit: str | None = "n",
    other: str | None = None,
    device: str = "auto",
) -> Any:
    """Replaces each upper-case letter, lower-case letter, digit and other character.

    A NULL option keeps its characters. One above U+FFFF counts as two others.

    NULL gives NULL. Invalid UTF-8 counts as U+FFFD.

    Returns the kind of container that it was given.
    """
    return _call("mask", text, options=[upper, lower, digit, other], device=device)


def find_in_set(item: Any, items: Any, *, device: str = "auto") -> Any:
    """The place of a string in a comma-separated list, from 1, or 0.

    It compares bytes, whatever the collation.

    NULL gives NULL. An item that holds a comma gives 0.

    Returns the kind of container that it was given. A lone value is a constant.
    """
    return _call("find_in_set", item, items, device=device)


def chr(code: Any, *, device: str = "auto") -> Any:
    """The Latin-1 character of a number's lowest byte.

    So 65 and 321 both give A.

    NULL gives NULL. A negative number gives the empty string.

    Returns the kind of container that it was given.
    """
    return _call("chr", code, device=device)


def atan2(y: Any, x: Any, *, device: str = "auto") -> Any:
    """The angle of the point (x, y), in radians.

    A negative zero counts as zero. The twins agree to the last bit.

    NULL gives NULL. NaN gives NaN.

    Returns the kind of container that it was given. A lone value is a constant.
    """
    return _call("atan2", y, x, device=device)


def ip_in_cidr(address: Any, network: Any, *, device: str = "auto") -> Any:
    """Whether an IPv4 or IPv6 address lies in a network.

    It is `ip_address(address) in ip_network(network, strict=False)` of Python's `ipaddress`. So an
    address of the other version gives false, ::ffff:10.0.0.1 included.

    NULL gives NULL. A malformed address gives NULL. A malformed network fails the query.

    Returns the kind of container that it was given. A lone value is a constant.
    """
    return _call("ip_in_cidr", address, network, device=device)


def haversine(lat1: Any, lon1: Any, lat2: Any, lon2: Any, *, device: str = "auto") -> Any:
    """The great-circle distance between two places, in kilometres.

    Angles are in degrees, and the sphere has the Earth's mean radius, 6,371.0088 km. The twins
    agree to a micrometre.

    NULL gives NULL. NaN gives NULL. A latitude beyond 90 or a longitude beyond 360 fails the query.

    Returns the kind of container that it was given. A lone value is a constant.
    """
    return _call("haversine", lat1, lon1, lat2, lon2, device=device)


def geohash(lat: Any, lon: Any, *, precision: int = 12, device: str = "auto") -> Any:
    """The name of the geohash cell that holds a place, in `precision` characters.

    Angles are in degrees. A place on a border is in the cell to its north or east.

    NULL gives NULL. NaN gives NULL. A latitude beyond 90 or a longitude beyond 180 fails the query.

    Returns the kind of container that it was given. A lone value is a constant.
    """
    return _call("geohash", lat, lon, options=[precision], device=device)


def decimal_fraction(value: Any, *, device: str = "auto") -> Any:
    """The value less its integer part.

    The result keeps the sign, precision and scale of the argument.

    NULL gives NULL. No value fails.

    Returns the kind of container that it was given.
    """
    return _call("decimal_fraction", value, device=device)


def ndcg(
    scores: Any,
    labels: Any,
    *,
    k: int | None = None,
    convention: str = "twinudf",
    device: str = "auto",
) -> Any:
    """Normalised discounted cumulative gain.

    The convention sets the gain. A list with nothing relevant gives NULL, or what the library that
    `convention` names gives. An item is relevant if its label is positive, and not retrieved if its
    score is NULL. Ties are averaged, or for aucpr taken as one threshold. The twins agree to 1e-12.

    NULL gives NULL. Lists of unequal length, a NaN, or a label over 1e38 (900 where the gain is
    exponential) fail the query. So does a negative label, unless the convention's peer takes it,
    and a NULL label, except under `trec`: there it is 0, and a list of them gives NULL.

    Returns the kind of container that it was given.
    """
    return _call("ndcg", scores, labels, options=[k, convention], device=device)


def average_precision(
    scores: Any,
    labels: Any,
    *,
    k: int | None = None,
    convention: str = "twinudf",
    device: str = "auto",
) -> Any:
    """The mean of the precision at each relevant item.

    The convention sets the divisor. A list with nothing relevant gives NULL, or what the library
    that `convention` names gives. An item is relevant if its label is positive, and not retrieved
    if its score is NULL. Ties are averaged, or for aucpr taken as one threshold. The twins agree to
    1e-12.

    NULL gives NULL. Lists of unequal length, a NaN, or a label over 1e38 (900 where the gain is
    exponential) fail the query. So does a negative label, unless the convention's peer takes it,
    and a NULL label, except under `trec`: there it is 0, and a list of them gives NULL.

    Returns the kind of container that it was given.
    """
    return _call("average_precision", scores, labels, options=[k, convention], device=device)


def precision_at_k(
    scores: Any,
    labels: Any,
    *,
    k: int | None = None,
    convention: str = "twinudf",
    device: str = "auto",
) -> Any:
    """The share of the first k items that is relevant.

    The convention sets the divisor of a list shorter than k. A list with nothing relevant gives
    NULL, or what the library that `convention` names gives. An item is relevant if its label is
    positive, and not retrieved if its score is NULL. Ties are averaged, or for aucpr taken as one
    threshold. The twins agree to 1e-12.

    NULL gives NULL. Lists of unequal length, a NaN, or a label over 1e38 (900 where the gain is
    exponential) fail the query. So does a negative label, unless the convention's peer takes it,
    and a NULL label, except under `trec`: there it is 0, and a list of them gives NULL.

    Returns the kind of container that it was given.
    """
    return _call("precision_at_k", scores, labels, options=[k, convention], device=device)


def recall_at_k(
    scores: Any,
    labels: Any,
    *,
    k: int | None = None,
    convention: str = "twinudf",
    device: str = "auto",
) -> Any:
    """The share of the relevant items that is among the first k.

    A list with nothing relevant gives NULL, or what the library that `convention` names gives. An
    item is relevant if its label is positive, and not retrieved if its score is NULL. Ties are
    averaged, or for aucpr taken as one threshold. The twins agree to 1e-12.

    NULL gives NULL. Lists of unequal length, a NaN, or a label over 1e38 (900 where the gain is
    exponential) fail the query. So does a negative label, unless the convention's peer takes it,
    and a NULL label, except under `trec`: there it is 0, and a list of them gives NULL.

    Returns the kind of container that it was given.
    """
    return _call("recall_at_k", scores, labels, options=[k, convention], device=device)


def reciprocal_rank(
    scores: Any,
    labels: Any,
    *,
    k: int | None = None,
    convention: str = "twinudf",
    device: str = "auto",
) -> Any:
    """One over the rank of the first relevant item.

    It is 0 if none is among the first k. A list with nothing relevant gives NULL, or what the
    library that `convention` names gives. An item is relevant if its label is positive, and not
    retrieved if its score is NULL. Ties are averaged, or for aucpr taken as one threshold. The
    twins agree to 1e-12.

    NULL gives NULL. Lists of unequal length, a NaN, or a label over 1e38 (900 where the gain is
    exponential) fail the query. So does a negative label, unless the convention's peer takes it,
    and a NULL label, except under `trec`: there it is 0, and a list of them gives NULL.

    Returns the kind of container that it was given.
    """
    return _call("reciprocal_rank", scores, labels, options=[k, convention], device=device)


def auc(scores: Any, labels: Any, *, convention: str = "twinudf", device: str = "auto") -> Any:
    """The area under the ROC curve.

    A list of one class gives NULL. By default a label under 1 is that share of a relevant item, and
    another library's `convention` has that library's classes. An item is relevant if its label is
    positive, and not retrieved if its score is NULL. Ties are averaged, or for aucpr taken as one
    threshold. The twins agree to 1e-12.

    NULL gives NULL. Lists of unequal length, a NaN, or a label over 1e38 (900 where the gain is
    exponential) fail the query. So does a negative label, unless the convention's peer takes it,
    and a NULL label, except under `trec`: there it is 0, and a list of them gives NULL.

    Returns the kind of container that it was given.
    """
    return _call("auc", scores, labels, options=[convention], device=device)


def aucpr(scores: Any, labels: Any, *, convention: str = "twinudf", device: str = "auto") -> Any:
    """The area under the precision-recall curve.

    The convention sets how its points are joined. A list of one class gives NULL. By default a
    label under 1 is that share of a relevant item, and another library's `convention` has that
    library's classes. An item is relevant if its label is positive, and not retrieved if its score
    is NULL. Ties are averaged, or for aucpr taken as one threshold. The twins agree to 1e-12.

    NULL gives NULL. Lists of unequal length, a NaN, or a label over 1e38 (900 where the gain is
    exponential) fail the query. So does a negative label, unless the convention's peer takes it,
    and a NULL label, except under `trec`: there it is 0, and a list of them gives NULL.

    Returns the kind of container that it was given.
    """
    return _call("aucpr", scores, labels, options=[convention], device=device)
