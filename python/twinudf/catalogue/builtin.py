"""Spark's own functions for which the plugin has no GPU version."""

from typing import Any

from twinudf.catalogue import unicode
from twinudf.catalogue.entry import TEXT_TO_TEXT, Function, Kind, Signature, only
from twinudf.catalogue.options import Character, Choice


def _sparks(name: str, *parameters: str, **rest: Any) -> Function:
    return Function(
        name, "builtin", parameters, versus_spark=f"It equals Spark's `{name}`.", **rest
    )


def _of_bytes(result: Kind) -> tuple[Signature, ...]:
    return (*only(Kind.BINARY, result), *only(Kind.STRING, result))


ENTRIES = (
    _sparks(
        "base64",
        "data",
        options=(Choice("lines", ("mime", "one"), setting="spark.sql.chunkBase64String.enabled"),),
        signatures=_of_bytes(Kind.STRING),
        summary="Bytes in Base64.",
        details="With `mime`, CR LF follows each 76 characters that are not the last. That is the "
        "default, unless Spark's `spark.sql.chunkBase64String.enabled` is false.",
        bad_input="Any bytes will do.",
        example=((b"Spark", "U3Bhcms="), (None, None)),
        related=("unbase64",),
    ),
    _sparks(
        "unbase64",
        "text",
        signatures=only(Kind.STRING, Kind.BINARY),
        summary="The bytes that a text in Base64 stands for.",
        details="Characters outside the alphabet are skipped, and padding may be left out.",
        bad_input="Misplaced padding, data after it, or a last group of one fails the query.",
        row_error="a value of {0} bytes has misplaced padding, or a last group of one character.",
        example=(("U3Bhcms=", b"Spark"), (None, None)),
        related=("base64",),
    ),
    _sparks(
        "crc32",
        "data",
        signatures=_of_bytes(Kind.LONG),
        summary="The CRC-32 checksum of some bytes.",
        details="It is that of zlib.",
        bad_input="Any bytes will do.",
        example=((b"123456789", 0xCBF43926), (None, None)),
    ),
    _sparks(
        "unhex",
        "text",
        signatures=only(Kind.STRING, Kind.BINARY),
        summary="The bytes that hexadecimal digits stand for.",
        details="An odd number of digits is read as if a 0 came first.",
        bad_input="Any other character gives NULL.",
        example=(("537061726b", b"Spark"), ("0x1", None), (None, None)),
    ),
    _sparks(
        "luhn_check",
        "text",
        signatures=only(Kind.STRING, Kind.BOOLEAN),
        summary="Whether a number, such as a card's, passes Luhn's check.",
        details="Decimal digits of any script below U+10000 count.",
        bad_input="An empty text, or any other character, gives false.",
        example=(("79927398713", True), ("7992 7398 713", False), (None, None)),
        table=unicode.classes,
    ),
    _sparks(
        "mask",
        "text",
        options=(
            Character("upper", ord("X")),
            Character("lower", ord("x")),
            Character("digit", ord("n")),
            Character("other", -1),
        ),
        signatures=TEXT_TO_TEXT,
        summary="Replaces each upper-case letter, lower-case letter, digit and other character.",
        details="A NULL option keeps its characters. One above U+FFFF counts as two others.",
        bad_input="Invalid UTF-8 counts as U+FFFD.",
        example=(("AbCd-1234", "XxXx-nnnn"), (None, None)),
        table=unicode.classes,
    ),
    _sparks(
        "find_in_set",
        "item",
        "items",
        signatures=only(Kind.STRING, Kind.STRING, Kind.INT),
        summary="The place of a string in a comma-separated list, from 1, or 0.",
        details="It compares bytes, whatever the collation.",
        bad_input="An item that holds a comma gives 0.",
        example=(("b", "a,b,c", 2), ("d", "a,b,c", 0), (None, "a", None)),
    ),
    _sparks(
        "chr",
        "code",
        signatures=only(Kind.LONG, Kind.STRING),
        summary="The Latin-1 character of a number's lowest byte.",
        details="So 65 and 321 both give A.",
        bad_input="A negative number gives the empty string.",
        example=((65, "A"), (233, "é"), (None, None)),
    ),
    _sparks(
        "atan2",
        "y",
        "x",
        signatures=only(Kind.DOUBLE, Kind.DOUBLE, Kind.DOUBLE),
        summary="The angle of the point (x, y), in radians.",
        details="A negative zero counts as zero. The twins agree to the last bit.",
        bad_input="NaN gives NaN.",
        example=((1.0, 1.0, 0.7853981633974483), (None, 1.0, None)),
    ),
)
