"""All of a UDF's obstacles are listed: once each, at the user's line and in the user's words."""

import re

import pytest

from support import twins
from support.programs import defined
from twinudf import NotCompiledError
from twinudf.compiler.lower.entry import obstacles_of

ABOVE = """
import html, json, logging, os, random, re
import numpy as np
from datetime import datetime
from decimal import Decimal as D, InvalidOperation
from functools import reduce
log, CACHE, SEEN, DEBUG, TOTAL = logging.getLogger("job"), {}, [], False, 0
"""
# A comment holds a phrase of each obstacle on its line.
UDFS = {
    "one after another": r"""
def udf(s, n):
    print(s)  # print
    text = html.unescape(s)  # html.unescape
    text = re.sub(r"(a)\1", "", text).strip()  # a backreference
    log.info("cleaned %s", text)  # log.info
    return text + str(random.random())  # random.random
""",
    "in one expression": """
def udf(s, n):
    return str(np.log(n) + hash(D(s)))  # np.log (numpy.log); hash; D (decimal.Decimal)
""",
    "under a test that is unknown": """
def udf(s, n):
    if s is None:
        return None
    if os.getenv("MODE") == "a":  # os.getenv
        print(s)  # print
    elif DEBUG:
        print(n)
    for part in tuple(s):  # tuple
        if part:
            continue
        log.debug(part)  # log.debug
    while random.random() < 0.5:  # random.random
        break
    return str(datetime.now())  # datetime.now()
""",
    "in handlers": """
def udf(s, n):
    try:
        return str(D(s))  # Decimal
    except InvalidOperation as error:
        log.warning("bad: %s", error)  # log.warning
    with open("fallback") as file:  # `with`; open
        return html.escape(file.read())  # html.escape
""",
    "in helpers": """
def parse(s):
    if s is None:
        return None
    return D(s)  # Decimal
def show(value, digits=2):
    print(value)  # print
    return round(value, digits)
def udf(s, n):
    first, second = parse(s), parse(s)
    if first is not None:
        log.info(first)  # log.info
    return str(show(first)) + str(show(second)) + str(hash(s))  # hash
""",
    "in comprehensions and lambdas": """
def udf(s, n):
    parts = []
    parts.append(html.unescape(s))  # html.unescape
    sizes = [hash(part) for part in parts if random.random()]  # hash; random.random
    return str(reduce(lambda a, b: a + np.exp(b), sizes))  # reduce; np.exp
""",
    "with changes": """
def udf(s, n):
    global TOTAL
    print(s)  # print
    TOTAL = n  # a change to `TOTAL`
    SEEN.append(s)  # a change to `SEEN`
    CACHE[s] = html.unescape(s)  # a change to `CACHE`; html.unescape
    return s
""",
    "after a change": """
def udf(s, n):
    SEEN.append(s)  # a change to `SEEN`
    return html.unescape(s)  # html.unescape
""",
    "before a wrong result": """
def udf(s, n):
    print(s)  # print
    return s, n  # where string is declared
""",
    "and none that is not there": """
import dataclasses
@dataclasses.dataclass
class Point:
    x: int
def udf(s, n):
    xs = [Point(n)]  # the class Point
    xs[:1] = [hash(s)]  # a change to a slice; hash
    row = {"a": 1}
    row["b"] = np.append([1], n)  # np.append
    return str(row)
""",
    "of an import": """
def udf(s, n):
    import ipaddress  # ipaddress
    address = ipaddress.ip_address(s)
    match address.version:
        case 4:
            print(address)  # print
    return str(address)
""",
}


def listed(function):
    try:
        return twins.compiled(function, ["string", "bigint"], "string").obstacles
    except NotCompiledError as refusal:
        return [refusal, *refusal.others]


def check(source, obstacles):
    wanted = [
        (number, phrase)
        for number, line in enumerate(source.splitlines(), 1)
        for comment in re.findall("  # (.*)", line)
        for phrase in comment.split("; ")
    ]
    found = [(obstacle.site.line, obstacle.construct) for obstacle in obstacles]
    assert sorted(line for line, _ in found) == [line for line, _ in wanted], found
    for line, phrase in wanted:
        assert any(line == at and phrase in construct for at, construct in found), found


@pytest.mark.parametrize("name", UDFS)
def test_each_is_listed_once(name):
    check(ABOVE + UDFS[name], listed(defined(ABOVE + UDFS[name])))


@pytest.mark.parametrize("name", ["one after another", "in helpers", "with changes"])
def test_with_no_types(name):
    check(ABOVE + UDFS[name], obstacles_of([defined(ABOVE + UDFS[name])]))


def test_rows_still_count_under_the_first_that_they_reach():
    source = f"{ABOVE}def udf(s, n):\n    if n:\n        print(s)\n        hash(s)\n    return s\n"
    program = twins.compiled(defined(source), ["string", "bigint"], "string")
    assert [obstacle.construct for obstacle in program.obstacles] == ["print", "hash"]
    kept, handed_over = twins.in_java(program, [("a", 0), ("a", 1)])
    assert (kept, handed_over.cause[-5:]) == ("a", "print")
