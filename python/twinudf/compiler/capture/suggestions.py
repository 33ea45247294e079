"""What to write in the place of a function, a module or an object that is not compiled.

tests/compiler/test_suggestions.py follows the common ones, and checks that the result compiles.
"""

from __future__ import annotations

OUTSIDE = (
    "Do that step outside the UDF, with Spark's functions or a UDF of its own, and pass the result"
    " as an argument. If the UDF is only that step, leave it in Python."
)
OF_A_CLASS = "Use a tuple or a dict in the object's place, and plain functions for its methods."
OF_A_METHOD = "Make the method a plain function, and put the values that it reads in variables."
OF_A_VALUE = "Put the number, string or list that it stands for in a variable outside the function."

_EFFECT = "Remove it, or keep it on a path that few rows take."
_SETTING = "Read it into a variable outside the function."
_RANDOM = (
    "Write `import random`, and call it with no seed, as in random.randint(1, 6). Or pass rand() as"
    " an argument, and work the value out from it."
)
_LAMBDA = "Write a lambda in its place."

_GROUPS = {
    "print logging loguru warnings traceback pprint sys.stdout sys.stderr time.sleep": _EFFECT,
    "time": "Use the methods of a datetime.",
    "random secrets numpy.random": _RANDOM,
    "uuid.uuid1": "Use uuid.uuid4.",
    "os.environ os.getenv sys.argv": _SETTING,
    "os.path pathlib": "Use the methods of str, such as rpartition.",
    "open io": "Read the file into a list or a dict outside the function.",
    "hash": "If any hash will do, use zlib.crc32(text.encode()). Its values are other ones.",
    "getattr hasattr": "Name the attribute in the code, and test the value's type with isinstance.",
    "eval exec": "Write the code out. To read data, use json.loads, int or float.",
    "contextlib": "Write it with try and except.",
    "bytearray": "Collect the numbers in a list, and call bytes on it.",
    "slice": "Write the slice in brackets.",
    "str.format_map": "Use an f-string.",
    "functools.cmp_to_key": "Give a key that returns a tuple.",
    "functools": "Call the plain function that it wraps.",
    "operator.itemgetter operator.attrgetter operator.methodcaller": _LAMBDA,
    "operator": "Write the operator itself, in a lambda if a function is needed.",
    "itertools": "Write loops that build a list.",
    "collections.deque": "Use a list, with pop(0) for popleft().",
    "copy": "Write list(x) or dict(x), for each level that is changed.",
    "heapq.merge": "Add the lists, and sort the result.",
    "statistics": "Write its formula with sum, len and sorted.",
    "math": "Write its formula with the functions of math that docs/what-compiles.md lists.",
    "decimal": "Use the operators and quantize, under the default context.",
    "fractions": "Count in whole units, such as cents, with int.",
    "numpy scipy": "Write it with lists, loops and math.",
    "calendar.weekday": "Write date(year, month, day).weekday().",
    "dateutil.parser pandas.to_datetime": "Try datetime.strptime with each of the data's formats.",
    "pytz dateutil.tz": "Use zoneinfo.ZoneInfo.",
    "hashlib": "Use md5, sha1, sha256, sha384 or sha512. Or hash outside the UDF, as with sha2.",
    "binascii.hexlify": "Write data.hex().encode().",
    "ipaddress": "Use ip_address or ip_network.",
}
_BY_NAME = {name: text for names, text in _GROUPS.items() for name in names.split()}
_PUBLIC = {"posixpath": "os.path", "genericpath": "os.path", "posix": "os", "builtins": ""}


def public_name(name: str) -> str:
    """Of a dotted name, such as `os.path.join` for `posixpath.join`."""
    package, *inner = name.split(".")
    rest = [part for part in inner[:-1] if not part.startswith("_")] + inner[-1:]
    return ".".join(
        filter(
            None,
            [
                _PUBLIC.get(package, package if package == "__main__" else package.lstrip("_")),
                *rest,
            ],
        )
    )


def suggestion(name: str, otherwise: str = OUTSIDE) -> str:
    """For a dotted name: its own, or else that of the nearest module that has one."""
    parts = public_name(name).split(".")
    exported = f"{parts[0]}.{parts[-1]}"  # a package's function may be defined further in
    names = [".".join(parts[:size]) for size in range(len(parts), 0, -1)]
    names.insert(-1, exported)
    return next((_BY_NAME[one] for one in names if one in _BY_NAME), otherwise)
