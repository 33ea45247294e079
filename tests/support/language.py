"""Known cases of the compiled language, over the arguments in support.programs."""

import re


def listed(text):
    return [case.strip() for case in re.split(r"\n| ;; ", text) if case.strip()]


def bodies(text):
    return text.split("---")


NUMBERS = listed("""
((n, m) if f else None) and 1 ;; ((n, m) if f else x) or s
n + m ;; n - m ;; n * m ;; n / m ;; n // m ;; n % m ;; -n ;; +n ;; ~n ;; abs(n) ;; divmod(n, m)
n & m ;; n | m ;; n ^ m ;; n << m ;; n >> m ;; n ** (m % 5) ;; 2 ** -1 ;; n ** 2 ;; 2 ** (m % 9 - 4)
x + y ;; x - n ;; x * f ;; x / y ;; x // y ;; x % y ;; n / x ;; n // x ;; -x ;; abs(x)
divmod(x, y)
x ** 2 ;; abs(x) ** 0.5 ;; 0.0 ** -m ;; 10.0 ** (m % 20) ;; f + f ;; f & f ;; -f ;; f * n ;; ~n + f
n < m ;; n <= x ;; x == n ;; x != y ;; x > y ;; not x < y ;; n == f ;; 1 < n <= m < 100 ;; x != n
(n * 31 + m) & MASK ;; (n * m * 6364136223846793005 + 1) % 2**32 ;; MASK & (n << 40 ^ m)
(n * 2 + x) % 4
int(x) ;; int(f) ;; float(n) ;; bool(x) ;; round(x) ;; round(x, 2) ;; round(x, m) ;; round(n, -2)
round(2.675, 2)
min(n, x) ;; max(x, y) ;; max(0, x) ;; min(n, m, 3) ;; x.is_integer() ;; n.bit_length()
n.bit_count() ;; pow(n, 2)
n + s ;; s * x ;; n < s ;; n == s ;; -s ;; n is None ;; f is True ;; x and y ;; n or s ;; not s
x if f else n
""")
MATH = listed("""
math.sqrt(x) ;; math.floor(x) ;; math.ceil(x) ;; math.trunc(x) ;; math.floor(n) ;; math.fabs(x)
math.fmod(x, y)
math.isnan(x) ;; math.isinf(x) ;; math.isfinite(n) ;; math.copysign(x, y) ;; math.radians(x)
math.degrees(n)
math.gcd(n, m) ;; math.lcm(n, m) ;; math.isqrt(n) ;; math.factorial(n % 24 - 2) ;; math.prod(ns)
math.isclose(x, y, rel_tol=0.5)
math.log10(10.0 ** (n % 23)) ;; math.log2(2.0 ** (n % 50)) ;; math.hypot(3 * (n % 9), 4 * (n % 9))
math.pow(n % 10, m % 10) ;; math.pi * x
""")
_TESTS = [name for name in dir(str) if name.startswith("is")]
_FUNCTIONS = listed("""
exp ;; expm1 ;; log ;; log2 ;; log10 ;; log1p ;; sin ;; cos ;; tan ;; asin ;; acos ;; atan
sinh ;; cosh ;; tanh
""")
TRANSCENDENTAL = [
    f'f"{{{call}:.9g}}"'
    for call in (
        *(f"math.{name}(x)" for name in _FUNCTIONS),
        *(
            "math.atan2(x, y)",
            "math.hypot(x, y)",
            "math.pow(x, y)",
            "math.log(x, y)",
            "x ** y",
            "n ** -1",
        ),
    )
]
PARSING = listed("""
int(s) ;; int(s, 16) ;; int(s, 0) ;; int(s, m) ;; int(b) ;; float(s) ;; float(b) ;; float(s + t)
int(s + t) ;; float(repr(x))
str(x) ;; str(x * y) ;; str(x / 7) ;; str(n) ;; str(f) ;; str(b) ;; str(ws) ;; str((n, s)) ;; (n,)
ascii(s) ;; hex(n) ;; oct(n) ;; bin(n)
""")
FORMATS = listed("""
f"{s}-{n}:{x}" ;; f"{s!r:>12}" ;; f"{s:é^9.3}" ;; f"{n:05d}" ;; f"{n:+,}" ;; f"{n:012,d}"
f"{n:#012_x}" ;; f"{n:<#8X}|" ;; f"{f:>5}" ;; f"{n=}"
f"{x:.2f}" ;; f"{x:10.0f}" ;; f"{x:,.3f}" ;; f"{x:015,.1f}" ;; f"{x:e}" ;; f"{x:.0E}" ;; f"{x:g}"
f"{x:.3}" ;; f"{x:.1}" ;; f"{x:.1%}" ;; f"{x: }"
f"{x:.25f}" ;; f"{x:.17g}" ;; f"{n:.1f}" ;; f"{x:d}" ;; f"{s:d}" ;; f"{x:>{4 + 4}}"
format(x, ",") ;; format(n) ;; f"{x:.0g}" ;; f"{s:05}"
"%s and %r" % (s, t) ;; "%d%%" % n ;; "%5d|%-5d|%05d" % (n, m, n) ;; "%d" % x ;; "%.3d" % n
"%#x" % n ;; "%08.2f" % x ;; "%+g" % x ;; "%.2s" % s ;; "%f" % s ;; "%s" % ws
"{} {}".format(s, n) ;; "{1:>4}{0!r}{{}}".format(s, n) ;; "{name}: {v:.1f}".format(name=s, v=x)
""")
TEXT = listed("""
len(s) ;; s[n] ;; s[0] ;; s[-1] ;; s[n:m] ;; s[n:] ;; s[:m] ;; s[::-1] ;; s[n::m] ;; s[:n:m]
s + t ;; s * (n % 4 - 1) ;; s == t ;; s < t ;; s >= t ;; t in s
list(s) ;; ord(s) ;; chr(n) ;; [ord(c) for c in s] ;; s.strip() ;; s.lstrip(t) ;; s.rstrip()
s.strip(t) ;; s.removeprefix("a") ;; s.removesuffix(t)
s.split() ;; s.split(t) ;; s.split(",", n) ;; s.split(maxsplit=n) ;; s.rsplit(None, n)
s.rsplit("a", n) ;; s.splitlines() ;; s.splitlines(True)
s.partition(t) ;; s.rpartition(" ") ;; s.join(ws) ;; "-".join(s) ;; ",".join(ns) ;; s.ljust(n % 20)
s.rjust(9, t) ;; s.center(n % 20, "é") ;; s.zfill(n % 9) ;; s.expandtabs(n % 9)
""")
SEARCH = listed("""
s.find(t) ;; s.find("a", n) ;; s.find("", n, m) ;; s.rfind(t) ;; s.rfind("", n, m)
s.rfind(" ", n, m) ;; s.index("a") ;; s.rindex(t) ;; s.count(t) ;; s.count("", n, m)
s.count("aa")
s.startswith(t) ;; s.startswith("", n, m) ;; s.endswith(t) ;; s.endswith("", n, m)
s.startswith(("a", "1")) ;; s.endswith("b", 0, n)
s.replace("a", t) ;; s.replace(t, "é", n) ;; s.replace("", "-") ;; s.translate(TABLE)
s.translate(str.maketrans("", "", string.punctuation))
""")
CASES = [
    f"s.{name}()"
    for name in ("lower", "upper", "title", "capitalize", "swapcase", "casefold", *_TESTS)
]
BYTES = listed("""
len(b) ;; b[n] ;; b[n:m] ;; b[::-1] ;; b + b"x" ;; list(b) ;; n in b ;; b"a" in b ;; b == s
b.hex() ;; b.split() ;; b.strip().upper() ;; b.title() ;; b.swapcase() ;; b.isalpha()
b.decode() ;; b.decode("utf-8", "replace") ;; b.decode(errors="ignore") ;; b.decode("ascii")
b.decode("latin-1") ;; str(b, "ascii", "replace") ;; b.index(b"c") ;; b.splitlines()
s.encode() ;; s.encode("ascii") ;; s.encode("ascii", "ignore").decode()
s.encode("latin-1", "replace") ;; bytes(s, "utf8") ;; bytes(ns) ;; bytes(n % 4 - 1)
b"-".join([b, b]) ;; b + s
quote(s or "") ;; quote(s or "", safe=t or "") ;; quote_plus(s or "") ;; unquote(s or "")
unquote_plus(s) ;; unquote_to_bytes(s or "") ;; quote(b or b"")
compute.word_count([s or ""])[0] ;; compute.url_encode([s or "", None])
compute.url_quote([t or ""]) ;; compute.url_decode([t or "", s])
compute.try_url_decode([s, "%" + (t or "")])
compute.try_url_decode(["%ed%a0%80%80x%ed%a0%ed%9f", "%-0%+1%ＡB%١٢", "%-1"])
compute.try_url_decode(["%e2%82é%" + hex(n % 99)[2:]])
compute.cosine_similarity([[x or 0.0, 1.0, *(xs or [])] * 3], [[y or 0.0, y, *(xs or [])] * 3])
compute.cosine_similarity([[x or 0.0]], [[y or 0.0] * (1 + (n == 1))])
bytes.fromhex(s) ;; bytes.fromhex(b.hex() + " " + t) ;; b.expandtabs(n % 9)
b.translate(None, b"a ")
b.translate(bytes(range(255, -1, -1))) ;; b.translate(b)
""")
_RANKED = """
items = [*zip(xs or [], ns or []), (1.0, 2), (y, 0), (1.0, m or 0)]
scores, labels = [v and v // 1 % 3 for v, _ in items], [v and v % 3 for _, v in items]
way = ["xgboost", "sklearn", "trec", "spark"][len(s or "") % 4]
return [v and round(v, 12) for v in compute.{}([scores, None], [labels, []], convention=way{})]
"""
RANKING = [
    *(_RANKED.format(name, "") for name in ("recall_at_k", "auc", "aucpr")),
    *(
        _RANKED.format(name, ", k=(n or 0) % 4 or None")
        for name in ("ndcg", "average_precision", "precision_at_k", "reciprocal_rank")
    ),
]
LISTS = listed("""
bisect.bisect([0, 3, 3, 10], n) ;; bisect.bisect_left(ws, s) ;; bisect.bisect_left((1, 2.5), x)
len(ws) ;; ns[n] ;; ns[n:m] ;; ns[::-1] ;; ws[n::m] ;; ns + ws ;; ns * (n % 3) ;; n in ns
s not in ws ;; ns == [n] ;; ns < [n, m] ;; (n, s) < (m, t) ;; (n, s) == (m, t) ;; [n, *ns, *s]
ns.index(n) ;; ws.count(s) ;; (s, n)[m] ;; (s, n, x)[1:] ;; (n,) + (s,) ;; s in ("a", "b", None)
n in [1, 2.0, True] ;; n in range(0, 10, 3) ;; len(range(n % 9, 5))
sum(ns) ;; sum(xs) ;; sum(xs) / len(xs) ;; sum(v * v for v in ns if v) ;; sum([ns, ns], [])
min(ns) ;; max(xs, default=None) ;; max(ws, key=len) ;; any(ns) ;; all(w for w in ws)
""")
ITERATION = listed("""
len(s.split()) ;; len(b.split()) ;; len(n.split()) ;; [w[0] for w in (s if f else b).split()]
[w + t for w in s.split() if w < t] ;; len(None.split()) ;; len("a b".split())
sorted(ns) ;; sorted(xs, reverse=True) ;; sorted(s) ;; sorted(ws, key=lambda w: (-len(w), w))
sorted(ws, key=str.lower, reverse=f or False) ;; sorted(zip(ns, ws))
list(reversed(ns)) ;; "".join(reversed(s)) ;; list(enumerate(ws, n)) ;; list(zip(ns, s, xs))
list(zip(s, range(3))) ;; list(map(str, ns)) ;; list(map(int, s.split(",")))
list(filter(None, ws)) ;; "".join(filter(str.isdigit, s)) ;; next((v for v in ns if v > 2), None)
list(range(n % 7, m % 7, m % 5 - 2)) ;; list(reversed(range(n % 4)))
[c * v for v in ns if v in (1, 2) for c in s[:2]] ;; [[v, w] for v, w in zip(ns, ns[1:])]
[w for v in ws if (w := v.strip())] ;; (lambda v, k=2: v * k + m)(n) ;; twice(s)
twice(n, times=x)
isinstance(n, int) ;; isinstance(f, (int, float)) ;; isinstance(s, str | None) ;; type(n) is int
type(s) == str ;; type(x if f else n) in (int, str) ;; [isinstance(v, float) for v in (n, x, s)]
""")
CAPTURED = listed("""
CODES.get(s) ;; CODES.get(s, t) ;; CODES[s] ;; s in CODES ;; NAMES.get(n) ;; NAMES.get(x, "?")
NAMES[f] ;; NAMES.get((n, s)) ;; CODES.get(ws) ;; NESTED.get(s) ;; sum(NESTED[s])
s in STOP ;; s in WORDS ;; WORDS[n] ;; WORDS[n:] ;; len(WORDS) ;; s.join(WORDS) ;; WORDS.index(s)
ws == WORDS ;; WORDS if f else ws ;; list(map(CODES.get, ws)) ;; n in CODES.values()
[k for k, v in CODES.items() if v == n] ;; s in CODES.keys() ;; sorted(CODES)
[name for low, name in BANDS if n >= low] ;; {"a": 1, "b": "two"}.get(s, 0) ;; s in {"a", "é"}
s in string.digits
""")
STATEMENTS = bodies("""
total = 0
for v in xs:
    if v is None:
        continue
    if v < 0:
        break
    total += v
else:
    total -= 1
return total
---
for w in s.split():
    s = w + t
    if w == "b":
        break
else:
    s += "!"
return s
---
if f:
    late = 1
return late
---
steps, n = 0, n % 30 + 1
while n != 1:
    n, steps = n // 2 if n % 2 == 0 else 3 * n + 1, steps + 1
return steps
---
try:
    return float(s)
except (TypeError, ValueError) as error:
    return f"bad: {error}"
---
log = []
try:
    try:
        log.append(10 // n)
        log.append(ws[m])
    except ZeroDivisionError:
        log.append("zero")
        raise Mine(s)
    else:
        log.append("else")
    finally:
        log.append("finally")
except LookupError:
    log.append("lookup")
except ValueError as error:
    log.append(str(error))
return log
---
for v in ns:
    try:
        if v > 3:
            return v
        if v < 0:
            break
    finally:
        if f:
            continue
return "end"
---
try:
    int(s)
except ValueError as error:
    if f:
        raise
    raise KeyError(t) from error
return 1
---
try:
    1 / n
except Exception as error:
    pass
else:
    return 0
try:
    raise RuntimeError
except:
    assert m, "m is " + str(m)
---
first, *middle, last = ws
return last, middle, first
---
a, b = s.split()
(a, b), c = (b, a), a
return a, b, c
---
a = b = ns
a.append(s)
b += [x]
a.insert(n, f)
b.extend(b)
return a, a.pop(), a.pop(m), ns
---
ns[n] = s
ns[0] += 1
del ns[m]
ns.reverse()
ns.remove(1)
return ns
---
words = [w for w in ws if w]
words.sort(key=len, reverse=True)
kept = words.copy()
words.clear()
return words, kept
---
grid = [[0] * 2 for _ in range(2)]
grid[n % 2][m % 2] = x
rows = [[]] * 2
rows[0].append(s)
return grid, rows
---
def scaled(v, by=m):
    return v * by + n
n = 5
return [scaled(v) for v in ns], scaled(1, by=2)
---
match s:
    case "a" | "b":
        return 1
    case None:
        return 2
    case other if len(other) > 3:
        return other
return 0
---
import math as m2
from math import floor
v = n
for _ in range(3):
    v = str(v) if isinstance(v, int) else floor(m2.sqrt(len(v)))
return v
---
h = 0x811C9DC5
for byte in s.encode():
    h ^= byte
    h = (h * 0x01000193) & 0xFFFFFFFF
return h
---
out = ""
for i, c in enumerate(s * 40):
    out += c.upper() if i % 2 else c
return out, out.split(" ")[-3:]
---
v = n
v += x
s += t
del t
return v, s, t if f else 0
---
for v in ns:
    if len(ns) < 9:
        ns.append(v)
return ns, v
""")

GROUPS = {name.lower(): cases for name, cases in globals().copy().items() if name[0].isupper()}
