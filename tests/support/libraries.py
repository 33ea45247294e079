"""Known cases of the compiled standard library, and the texts that `s` and `t` take in them."""

from support.language import bodies, listed

DICTS = listed("""
{s: n, t: x} ;; {"a": n, "b": [s], **{t: 1}} ;; {w: len(w) for w in ws if w} ;; dict(zip(ws, ns))
dict(a=n, b=s) ;; dict.fromkeys(ws, 0) ;; list(OrderedDict.fromkeys(ws)) ;; dict(ws) ;; dict(ns)
{n: 1, x: 2, f: 3} ;; {(n, s): 1}.get((m, t)) ;; {s: 1}[t] ;; {s: 1}[ws] ;; {n: s} == {m: t}
{s: n} | CODES ;; list({s: n, t: m}.items()) ;; t in {s: 1} ;; n in {s: m}.values()
len({s: 1, t: 2})
{s: 1} == ws ;; bool({w: 1 for w in ws}) ;; DEEP.get(s, {}).get(t) ;; DEEP["a"]["b"]
{s: 1}.nothing
{k: v for k, v in CODES.items() if k != s} ;; max(d := {c: s.count(c) for c in s}, key=d.get)
dict(Counter(s)) ;; Counter(ws).most_common(n) ;; Counter(s * 3 + t)[t] ;; Counter(ns).total()
dict(Counter(s) - Counter(t)) ;; dict(Counter(s) + Counter(t)) ;; dict(Counter(s) & Counter(t))
list(Counter({s: n % 3}).elements()) ;; s.translate({ord(t[0]): "x"}) ;; string.capwords(s)
""") + bodies("""
d = {}
for i, c in enumerate(s * 2 + t + "abcdefghijklmnop"):
    d[c] = d.get(c, 0) + i
last = d.pop(t, None), d.popitem(), d.setdefault(s, 5)
del d["a"]
d.update({"z": 1, "a": 2})
return d, last, d["p"] if f else 0
---
d = {"a": 0, "b": 0}
d[s] += 1
return d
---
groups = defaultdict(list)
sizes = defaultdict(lambda: 10)
for w in ws:
    groups[len(w)].append(w)
    sizes[w] += 1
return dict(groups), sorted(sizes.items()), groups[n]
---
d = {w: 1 for w in ws}
for w in d:
    d[s] = 2
return d
---
c = Counter()
c.update(s)
c.subtract(t)
c[s] += 2
del c[t]
c += Counter(ws)
keys = c.keys()
c["late"] = 1
return dict(c), list(keys)
---
d = {k: k * k for k in range(n % 300)}
alias = d if f else {}
alias[m] = -1
for k in range(0, len(d), 3):
    d[d.pop(k) % 7 + 1000] = 0
return len(d), d.get(m), d.get(float(m % 50)), d, [k in d for k in range(40)]
""")
SETS = listed("""
sorted(set(s)) ;; len(set(ws)) ;; sorted(set(s) & set(t)) ;; sorted(set(s) | {t + "!"})
len({n, x, f})
sorted(set(s) - STOP) ;; sorted(STOP - set(s)) ;; sorted(set(s) ^ set(t))
sorted(STOP.intersection(ws))
set(s) <= set(t) ;; set(s) > set(t) ;; set(s) == set(t) ;; set(ws).issubset(WORDS)
STOP.isdisjoint(ws)
sorted({c.lower() for c in s}) ;; t in set(s) ;; ws in {s} ;; set(n) ;; {s} ;; set(s[:0]) ;; {ws}
sorted({s: 1}.keys() & set(ws)) ;; any(w in s for w in STOP) ;; len(frozenset(s).union(ws))
""") + bodies("""
seen, kept = set(), []
for c in s + t + s:
    if c not in seen:
        seen.add(c)
        kept.append(c)
seen.discard("a")
seen -= set(t)
seen |= {"!"}
seen.remove(s[:1])
return kept, sorted(seen)
""")
PATTERNS = listed(r"""
re.findall(r"\w+", s) ;; re.findall(r"(\d)(\D*)", s) ;; re.findall(r"(a)|b", s)
re.split(r"\W+", s)
re.split(r"(,)|\s", s, maxsplit=n % 4 - 1) ;; re.split(r"\b", s) ;; re.sub(r"\s+", " ", s)
re.sub(r"(?P<x>[a-z])(\d)?", r"\2\g<x>\g<0>\n", s) ;; re.subn("a*", "-", s, count=n % 3)
re.sub(r"\d+", lambda v: str(len(v[0])), s) ;; re.sub("[aeiou]", t.replace("\\", ""), s, flags=re.I)
re.sub(r"(?<!^)(?=[A-Z])", "_", s) ;; re.search(r"(\w+) (\w+)?", s).groups("-") ;; re.escape(s)
bool(re.fullmatch(r"[+-]?\d{1,3}(\.\d+)?", s)) ;; re.match(r".*?(\S+)$", s, re.S | re.M).span(1)
[(v.start(), v.end(), v.lastgroup, v.lastindex) for v in re.finditer(r"(?P<n>\d+)|(?P<w>\w)|\s", s)]
WORD.search(s).groupdict() ;; WORD.search(s).group(n % 4 - 1) ;; WORD.search(s).group(1, "rest")
WORD.match(s)[t] ;; WORD.match(s).expand(r"\2\1") ;; re.findall("ſ|σ|İ", s, re.I)
re.match("a", n)
re.findall(r"\w+", s, re.A) ;; re.findall(rb"[^a-z]+", b) ;; re.sub(b"(.)\xff?", rb"\1\1", b)
re.match("a", b) ;; [name for name, rule in RULES.items() if rule.search(s)]
re.findall("|".join(WORDS), s) ;; (re.match(r"(\d)", s) or re.search("(a)", s)).group(1)
""") + bodies(r"""
def first(pattern, text):
    found = re.search(pattern, text)
    return found and found.group()
rules = [(r"^\d+$", "whole"), (r"[A-Z]", "loud")]
for pattern, label in rules:
    if first(pattern, s):
        return label
pattern = r"[^\W\d]+"
return first(pattern, s), re.compile(pattern, re.X).sub("", t)
""")
CALENDAR = listed("""
date(n, m, 1) ;; date(2000 + n % 200, m % 13, n % 32) ;; date.fromordinal(n)
day(n).isocalendar()[:]
(day(n).year, day(n).month, day(n).day, day(n).weekday(), day(n).isoweekday(), day(n).toordinal())
day(n) + timedelta(m) ;; day(n) - day(m) ;; day(n) - timedelta(hours=m) ;; day(n) < day(m)
str(day(n))
day(n).replace(day=m) ;; day(n) in HOLIDAYS ;; day(n) == moment(n) ;; day(n) < moment(m)
day(n) + 1
max(day(n), date(2020, 1, 1)) ;; sorted({day(v) for v in ns})
[*map(int, calendar.monthrange(n % 9999 + 1, m))]
timedelta(n, m) ;; timedelta(seconds=x) ;; timedelta(days=x, hours=y, microseconds=n % 3)
span(n) * m
str(span(n)) ;; span(n).total_seconds() ;; (span(n).days, span(n).seconds) ;; span(n) / m
-span(n)
span(n) // span(m) ;; span(n) / span(m) ;; span(n) % span(m) ;; abs(span(n)) > span(m)
bool(span(n))
day(n).timetuple().tm_yday ;; calendar.isleap(n)
""")
MOMENTS = listed("""
datetime(2024, 2, n % 31, m, n % 62) ;; moment(n) + span(m) ;; moment(n) - moment(m)
moment(n).date()
(moment(n).hour, moment(n).minute, moment(n).second, moment(n).microsecond) ;; moment(n) >= START
moment(n).replace(hour=m, microsecond=0) ;; moment(n).time() < time(12, 30) ;; moment(n).time()
datetime.combine(day(n), time.max) ;; moment(n).isoformat()
str(moment(n).replace(tzinfo=zone(m)))
moment(n).isoformat(" ", timespec="milliseconds") ;; datetime.utcfromtimestamp(x) ;; zone(n)
datetime.fromtimestamp(n) ;; datetime.fromtimestamp(x * 1e7) ;; date.fromtimestamp(x * 1e7)
datetime.fromtimestamp(n, timezone.utc) ;; moment(n).timestamp() ;; moment(n).astimezone(zone(m))
moment(n).replace(tzinfo=zone(m)).timestamp() ;; moment(n).replace(tzinfo=zone(m)) < moment(n)
near(n).astimezone(PARIS).strftime("%F %T %Z %z")
near(n).astimezone(ZoneInfo("America/St_Johns")).fold
near(n).replace(tzinfo=PARIS, fold=m & 1).utcoffset() ;; near(n).astimezone(PARIS) == near(n)
near(n).astimezone(PARIS) - near(m).astimezone(PARIS) ;; moment(n).replace(tzinfo=PARIS).isoformat()
calendar.timegm(moment(n).timetuple()) ;; f"{moment(n):%d/%m/%y %I:%M%p} {day(m):%-d %B %Y}"
moment(n).strftime("%a %A %b %c|%e %f %G-%V-%u %g %j %k %l %U %W %w %x %X %%%z%Z")
""")
DATE_TEXTS = listed("""
datetime.strptime(s, "%Y-%m-%d") ;; datetime.strptime(s, "%Y-%m-%dT%H:%M:%S%z")
date.fromisoformat(s)
datetime.strptime(s, "%d/%b/%Y:%H:%M:%S %z") ;; datetime.strptime(s, "%B %d, %y %I:%M %p")
datetime.strptime(s, "%Y%m%d") ;; datetime.strptime(s, "%Y-%m-%d %H:%M:%S.%f")
datetime.fromisoformat(s)
datetime.strptime(s, "%a, %d %b %Y %H:%M:%S %Z") ;; datetime.strptime(s, "%Y-%j")
datetime.strptime(n, "%Y")
datetime.strptime(s, "%Y-W%W-%w") ;; datetime.strptime(s, "%m/%d")
""") + bodies("""
formats = ["%Y-%m-%d", "%Y%m%d", "%m/%d"]
for layout in formats:
    try:
        return datetime.strptime(s.strip(), layout).date()
    except ValueError:
        continue
""")
JSON = listed("""
json.loads(s) ;; json.loads(s.encode()) ;; json.loads(n) ;; json.loads(s).get("a", {}).get("b")
json.loads(s)["a"][0] ;; json.loads(s) == json.loads(t) ;; len(json.loads(s))
"a" in json.loads(s)
[v["a"] for v in json.loads(s)] ;; sorted(json.loads(s)) ;; sum(json.loads(s))
float(json.loads(s))
type(json.loads(s)).__name__
json.loads(s) * 2 ;; str(json.loads(s)) ;; {k: type(v) is list for k, v in json.loads(s).items()}
json.dumps(json.loads(s)) ;; json.dumps(json.loads(s), indent=2, sort_keys=True, ensure_ascii=False)
json.dumps({s: [n, x, f, None], n: (t, ws), x: {}}, separators=(",", ":")) ;; json.dumps(b)
json.dumps([day(n), moment(m)], default=str) ;; json.dumps({(1, 2): n}) ;; json.dumps(Counter(s))
""") + bodies("""
try:
    data = json.loads(s)
except json.JSONDecodeError as error:
    return str(error)
if isinstance(data, dict):
    data.pop("a", None)
    data["seen"] = [n, {"by": t}]
return json.dumps(data)
""")
CODECS = listed("""
hashlib.md5(b * (n % 70)).hexdigest() ;; hashlib.sha1(b * (n % 70)).digest() ;; hashlib.md5(s)
hashlib.sha256(b"a" * (n % 130)).hexdigest() ;; hashlib.new("sha256", s.encode()).hexdigest()
int(hashlib.md5(b).hexdigest(), 16) % (n % 2**59) ;; int(hashlib.md5(b).hexdigest()[:15], 16)
int(s) % 97 ;; int(x) % 7 ;; int(str(n % 1000) * 20) % 97
int(s, 16) % n ;; int(s * 9, 16) % 2**32 if s.isalnum() else 0
zlib.crc32(b) ;; base64.b64encode(b) ;; base64.urlsafe_b64encode(s.encode())
base64.b64decode(s + t)
base64.urlsafe_b64decode(s + "=" * (n % 4)) ;; base64.b64decode(base64.b64encode(b) + b)
unicodedata.normalize("NFKD", s) ;; unicodedata.normalize("NFC", s + "\\u0301\\u0323" + t)
unicodedata.category(s) ;; [unicodedata.combining(c) for c in unicodedata.normalize("NFD", s)]
""") + bodies("""
digest = hashlib.sha1()
for w in ws:
    digest.update(w.encode())
return digest.hexdigest()
""")
ADDRESSES = listed("""
urlsplit(s)[:] ;; urlparse(s)[:] ;; urlparse(s, "http", False)[:] if s else 0 ;; urlparse(s).netloc
urlsplit(s).hostname ;; urlsplit(s).port ;; (urlsplit(s).username, urlsplit(s).password)
parse_qs(urlsplit(s).query) ;; parse_qs(s, keep_blank_values=True) ;; parse_qsl(s, separator=";")
""")

GROUPS = {name.lower(): cases for name, cases in globals().copy().items() if name[0].isupper()}
TEXTS = {
    "date_texts": listed("""
        2024-02-29 ;; 2023-02-29 ;; 2024-1-5 ;; 0000-01-01 ;; ２０２４-01-02 ;; 20240131 ;; 2024131
        2024-03-10T02:30:00+05:30 ;; 2024-03-10T02:30:61Z ;; 2024-03-10t02:30:00-0000 ;; N/A ;; 2/29
        2024-03-10T02:30:00+05:3000 ;; 2024-03-10T02:30:00+0530:00 ;; 2024-03-10T02:30:00+24:00
        10/Oct/2000:13:55:36 -0700 ;; 10/OCT/2000:13:55:36   +010203.5 ;; march 3, 68 12:05 am
        May  9, 69 12:05 PM ;; 1999-12-31 23:59:59.5 ;; 1999-12-31 23:59:59.1234567 ;; 2024-366
        Tue, 15 Nov 1994 08:12:31 GMT ;; Tue, 15 Nov 1994 08:12:31 XYZ ;; 2023-366 ;; 2024-W00-0
        2020-W53-7 ;; 2021-W53-1 ;; 2024W101T1030 ;; 2024-03-10 10:00:00 +01:00 ;; 2024-03-10 25:00
        12/31
    """),
    "json": listed(r"""
        {"a": {"b": [1, 2.5e3, "é\n\u00e9\ud83d\ude00"]}, "c": null}
        {"a": [true], "a": [-0.0, -0]}
        [{"a": 1}, {"a": "x"}] ;; [3, 1, 2.5] ;; ["b", "a"] ;; [] ;; {} ;; "1.5" ;; 12 ;; -Infinity
        null
        {"z": 1, "y": {"x": [[], {}]}} ;; [1,] ;; {"a": 1,} ;; {'a': 1} ;; {"a" 1} ;; [1 2] ;; 01
        1.e3
        "é\x" ;; "\u12" ;; "open ;; [[1], [2 ;; tru ;; - ;; [1]] ;; 1E400
        {"y": {"x": [[], {}]}, "z": 1.0}
    """),
    "addresses": listed("""
        https://User:pw@Example.COM:8080/a/b;p?q=1&r=a+b%21&q=#top ;; //host ;; a/b:c
        mailto:x@y.z
        http://[2001:DB8::1]:80/ ;; http://[::1
        //[::ffff:1.2.3.4] ;; http://[host]/ ;; http://a:99999 ;; http://a:8o/
        HTTP://é.fr/#a?b ;; http://a℀b/ ;; 1a:b ;; ?a=1;b=2&&c ;; www.example.com/x;y/z ;; ftp://@:/
    """),
}
TEXTS["json"] += ["", ' \n[\t"\x01"]', "\ufeff1", '"\x7f"']
TEXTS["addresses"] += ["", " \thttp://a\n.b/ c"]
