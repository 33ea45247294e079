"""The catalogue's short codes and look-ups: `soundex`, `nysiis`, `geohash`, `unhex`, `find_in_set`
and `ip_in_cidr`."""

from __future__ import annotations

from ipaddress import ip_address, ip_network
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.catalogue.calls import for_pairs, for_texts, options
from twinudf.compiler.library.parsing import digit_value
from twinudf.compiler.library.registry import catalogue_function, implements, inline
from twinudf.errors import BadRowError

_GROUPS = b"0123012-02245501262301-202"  # 0 parts two letters of one group, and - does not
_PARTS, _JOINS = b"0-"
_SOUNDS = str.maketrans("AEIOUQZMK", "AAAAAGSNC")
_CELLS = b"0123456789bcdefghjkmnpqrstuvwxyz"


def _is_letter(byte: int) -> bool:
    return 10 <= digit_value(byte) < 36


def _group(byte: int) -> int:
    return _GROUPS[digit_value(byte) - 10] if _is_letter(byte) else _PARTS


def _soundex(text: str) -> str:
    data = p.as_bytes(text)
    if not data or not _is_letter(data[0]):
        return text
    code, last = [data[0] & ~0x20], _group(data[0])
    for at in range(1, p.size(data)):
        group = _group(data[at])
        if group > _PARTS and group != last and len(code) < 4:
            code.append(group)
        last = last if group == _JOINS else group
    return bytes(code).decode().ljust(4, "0")


def _respelt(name: str) -> str:
    """With its ending and its start rewritten, as NYSIIS has them."""
    last = (
        "Y" if name.endswith(("IE", "EE")) else "D" * name.endswith(("RT", "RD", "NT", "ND", "DT"))
    )
    size = len(name) - bool(last) - name.startswith("KN")
    for old, new in (
        ("MAC", "MCC"),
        ("PH", "FF"),
        ("PF", "FF"),
        ("SCH", "SSS"),
        ("KN", "N"),
        ("K", "C"),
    ):
        if name.startswith(old):
            name = new + name[len(old) :]
            break
    return name[: size - 1] + last if last else name


def _is_vowel(letter: str) -> bool:
    return letter in ("A", "E", "I", "O", "U")


def _sound(name: str, at: int) -> tuple[str, int]:
    """That of the letters there, and how many they are."""
    before, letter, rest = name[at - 1], name[at], name[at + 1 : at + 3]
    for old, new in (("EV", "AF"), ("SCH", "SS"), ("PH", "F")):
        if (letter + rest).startswith(old):
            return new, len(old)
    if letter == "H" and not (_is_vowel(before) and _is_vowel(rest[:1])):
        return "A" if _is_vowel(before) else before, 1
    if letter == "W" and _is_vowel(before):
        return before, 1
    return "N" if letter == "K" and rest[:1] == "N" else letter.translate(_SOUNDS), 1


def _nysiis(text: str) -> str:
    name, at = _respelt(text.upper()), 1
    key = name[:1]
    while at < len(name):
        sound, letters = _sound(name, at)
        key, at = key if key[-1] == sound[-1] else key + sound, at + letters
    key = key[:-1] if len(key) > 1 and key[-1] == "S" else key
    key = key[:-2] + "Y" if key.endswith("AY") else key
    return key[:-1] if len(key) > 1 and key[-1] == "A" else key


def _ip_in_cidr(address: str, network: str) -> bool | None:
    try:
        within = ip_network(network, False)
    except ValueError:
        raise BadRowError from None
    try:
        return ip_address(address) in within
    except ValueError:
        return None


def _unhex(text: str) -> bytes | None:
    if any(digit_value(byte) > 15 for byte in p.as_bytes(text)):
        return None
    return bytes.fromhex("0" + text if p.size(text) & 1 else text)


def _find_in_set(item: str, items: str) -> int:
    for place, one in enumerate(items.split(",")):
        if one == item:
            return place + 1
    return 0


for_texts("soundex", _soundex)
for_texts("nysiis", _nysiis)
for_pairs("ip_in_cidr", _ip_in_cidr)
for_texts("unhex", _unhex)
for_pairs("find_in_set", _find_in_set)


def _geohash(lat: object, lon: object, precision: int) -> str | None:
    if (lat is not None and not isinstance(lat, float)) or (
        lon is not None and not isinstance(lon, float)
    ):
        raise p.HandOver("geohash was given a coordinate that is not a float")
    if not isinstance(lat, float) or not isinstance(lon, float):
        return None
    if abs(lat) > 90 or abs(lon) > 180:
        raise BadRowError
    if lat != lat or lon != lon:
        return None
    made, cell, lat_middle, lon_middle, step = p.buffer(precision), 0, 0.0, 0.0, 90.0
    for bit in range(5 * precision):
        is_upper = lat >= lat_middle if bit & 1 else lon >= lon_middle
        if bit & 1:
            step /= 2
            lat_middle += step if is_upper else -step
        else:
            lon_middle += step if is_upper else -step
        cell = cell << 1 | is_upper
        p.store(made, bit // 5, _CELLS[cell & 31])
    return p.as_str(made, True)


@implements(catalogue_function("geohash"))
@inline
def geohash(lat: list[Any], lon: list[Any], /, *, precision: Any = 12) -> list[Any]:
    if len(lat) != len(lon):
        raise p.HandOver("geohash takes lists of one length")
    return [_geohash(lat[at], lon[at], *options("geohash", precision)) for at in range(len(lat))]
