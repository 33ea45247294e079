"""Functions with hand-written kernels. io.twinudf.sparkfunctions.Kernels binds their options."""

from twinudf.spark_functions.table import Replacement, enter


def _kernel(key: str, call: str, left_to_spark: str = "", since: str = "3.5") -> None:
    name = call.partition("(")[0]
    kernel = name.removeprefix("try_")
    enter(Replacement((key,), {name: call}, left_to_spark, since, kernel=kernel))


_STRICT = "the strict form inside `to_binary`"
_DEGREE = "a degree that is a column"

_kernel("Atan2", "atan2(x, 2)")
_kernel("Base64.encode", "base64(s)")
_kernel("Chr", "chr(n)")
_kernel("Crc32", "crc32(s)")
_kernel("ExpressionImplUtils.isLuhnNumber", "luhn_check(s)")
_kernel("FindInSet", "find_in_set(s, t)")
_kernel("Levenshtein", "levenshtein(s, t)")
_kernel("Mask", "mask(s)", "a mask character past U+FFFF")
_kernel("SoundEx", "soundex(s)")
_kernel("UnBase64", "unbase64(s)", _STRICT)
_kernel("Unhex", "unhex(s)", _STRICT)
_kernel("UrlCodec$.decode", "url_decode(s)")
_kernel("UrlCodec$.decode", "try_url_decode(s)", since="4.0")
_kernel("UrlCodec$.encode", "url_encode(s)")
for _method, _call, _left in [
    ("vectorCosineSimilarity", "vector_cosine_similarity(v, v)", ""),
    ("vectorInnerProduct", "vector_inner_product(v, v)", ""),
    ("vectorL2Distance", "vector_l2_distance(v, v)", ""),
    ("vectorNorm", "vector_norm(v)", _DEGREE),
    ("vectorNormalize", "vector_normalize(v)", _DEGREE),
]:
    _kernel(f"VectorFunctionImplUtils.{_method}", _call, _left, "4.2")
