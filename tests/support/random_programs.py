"""Random functions over the arguments in support.programs.

    python -m support.random_programs FIRST_SEED BATCHES [FAMILY [cpu|gpu]]    (in tests/)

compares batches of 50 with CPython, and prints what differs. The family is `programs`, or one in
support.random_texts.
"""

import gc
import linecache
import random
import re
import sys

from support import programs, random_texts
from support.language import listed
from twinudf.compiler import NotCompiledError

_NAMES = {"I": "n m i j", "F": "x y z", "S": "s t u", "B": "f", "L": "ns ks", "W": "ws vs"}
_LOCALS = {"i": "0", "j": "m", "z": "0.5", "u": "t", "ks": "[1]", "vs": "[]"}
# <T> is an expression of that type, <*> one of any type, and <n> a small number.
_FORMS = {
    "I": """
        len(<S>.split())
        <I> + <I> ;; <I> - <I> ;; <I> * <I> ;; <I> // <I> ;; <I> % <I> ;; -<I> ;; <I> & <I>
        <I> ^ <I> ;; <I> >> <n> ;; <I> << <n> ;; (<I> * <I> + <I>) & MASK ;; abs(<I>) ;; len(<S>)
        len(<L>) ;; int(<S>) ;; int(<F>) ;; round(<F>) ;; min(<I>, <I>) ;; max(<L>) ;; sum(<L>)
        <L>[<n>] ;; <S>.find(<S>) ;; <S>.count(<S>) ;; CODES.get(<S>, <I>) ;; <L>.count(<*>)
        sum(1 for c in <S> if c in <S>) ;; <B> + <B> ;; math.floor(<F>) ;; ord(<S>[<n>])
        twice(<I>) ;; <I> ** 2 ;; <S>.rfind(<S>, <n>) ;; ks.pop() ;; <I> or <I>
    """,
    "F": """
        <F> + <F> ;; <F> - <I> ;; <F> * <F> ;; <F> / <F> ;; <I> / <I> ;; <F> // <F> ;; <F> % <F>
        -<F> ;; float(<S>) ;; float(<I>) ;; round(<F>, <n>) ;; abs(<F>) ;; max(<F>, <I>)
        math.sqrt(<F>) ;; sum(xs) ;; xs[<n>] ;; float(str(<F>))
    """,
    "S": """
        <S> + <S> ;; <S> * <n> ;; <S>[<n>] ;; <S>[<n>:<n>] ;; <S>[::<n>] ;; <S>.strip()
        <S>.lower() ;; <S>.upper() ;; <S>.title() ;; <S>.replace(<S>, <S>) ;; <S>.join(<W>)
        str(<*>) ;; repr(<*>) ;; format(<F>, ".3f") ;; <W>[<n>] ;; "%s:%5d" % (<*>, <I>)
        "{:>6}{}".format(<S>, <*>) ;; <S>.rstrip(<S>) ;; <S>.zfill(<n>) ;; <S>.partition(<S>)[2]
        <S> or <S> ;; NAMES.get(<I>, <S>) ;; unquote_plus(<S>) ;; quote(<S>)
        <S>.encode()[:<n>].decode(errors="replace") ;; max(<W>, key=len) ;; format(<F>, "g")
        <S>.capitalize() ;; "".join(c for c in <S> if c.isalnum())
    """,
    "B": """
        <I> < <I> ;; <F> >= <F> ;; <I> == <F> ;; <S> < <S> ;; <*> == <*> ;; <I> <= <I> < <F>
        not <*> ;; <B> and <B> ;; <B> or <B> ;; <*> is None ;; <S> in <S> ;; <I> in <L>
        <S> in STOP ;; <S>.startswith(<S>) ;; <S>.isdigit() ;; isinstance(<*>, int) ;; any(<L>)
        <L> < <L> ;; <S> not in ("a", "", <S>) ;; bool(<*>) ;; <F> != <F>
    """,
    "L": """
        [<I>, <I>] ;; <L> + <L> ;; <L>[<n>:] ;; sorted(<L>) ;; [v + <I> for v in <L> if v]
        list(range(<n>, <n>)) ;; [len(w) for w in <W>] ;; list(reversed(<L>))
        [a * b for a, b in zip(<L>, <L>)] ;; <L> or <L> ;; list(set(<L>)) ;; NESTED.get(<S>, [])[:]
    """,
    "W": """
        <S>.split() ;; <S>.split(<S>) ;; list(<S>) ;; [<S>] ;; <W> + <W>
        [w.upper() for w in <W> if <B>] ;; sorted(<W>) ;; list(map(str, <L>)) ;; <W>[:<n>]
        list(set(<W>)) ;; list(set(<W>) - set(<S>)) ;; [w for w in set(<S>) | set(<W>) if <B>]
        <S>.rsplit(None, <n>) ;; [w * k for k, w in enumerate(<W>)]
    """,
}
_LEAVES = {
    "I": ["0", "1", "2", "7", "-3", "1000"],
    "F": ["0.0", "0.1", "2.5", "-1e10"],
    "S": ['""', '"a"', '" "', '"é,"', '"12"'],
    "B": ["True", "False"],
    "L": ["[]"],
    "W": ["[]"],
}
_CAUGHT = [
    "Exception",
    "ValueError",
    "TypeError",
    "(IndexError, ZeroDivisionError)",
    "AttributeError",
]


class _Writer:
    def __init__(self, seed):
        self.rng = random.Random(seed)

    def expression(self, kind, depth):
        rng = self.rng
        if kind == "n":
            return rng.choice(["0", "1", "2", "-1", "-2", "3", "(m % 5 - 2)"])
        kind = rng.choice("IIFSSBLW") if kind == "*" or rng.random() < 0.01 else kind
        if depth <= 0 or rng.random() < 0.25:
            return rng.choice(_NAMES[kind].split() * 3 + _LEAVES[kind]).join("()")
        form = rng.choice([*listed(_FORMS[kind]), f"<{kind}> if <B> else <{kind}>"])
        return f"({self.fill(form, depth - 1)})"

    def fill(self, form, depth=2):
        for kind in "IFSBLWn*":
            first, *rest = form.split(f"<{kind}>")
            form = first + "".join(self.expression(kind, depth) + part for part in rest)
        return form

    def block(self, depth, in_loop):
        lines = [
            line
            for _ in range(self.rng.randint(1, 2))
            for line in self.statement(depth - 1, in_loop)
        ]
        return ["    " + line for line in lines]

    def statement(self, depth, in_loop):
        rng, choice = self.rng, self.rng.random()
        if depth > 0 and choice < 0.18:
            otherwise = ["else:", *self.block(depth, in_loop)] if rng.random() < 0.5 else []
            return [self.fill("if <B>:"), *self.block(depth, in_loop), *otherwise]
        if depth > 0 and choice < 0.3:
            heads = [
                "for i in <L>[:4]:",
                "for u in <S>[:3]:",
                "for j, u in enumerate(<W>[:3]):",
                "for i in range(3):",
            ]
            otherwise = ["else:", *self.block(depth, in_loop)] if rng.random() < 0.2 else []
            return [self.fill(rng.choice(heads), 1), *self.block(depth, True), *otherwise]
        if depth > 0 and choice < 0.33:
            return [
                self.fill("while fuel > 0 and <B>:", 1),
                "    fuel -= 1",
                *self.block(depth, True),
            ]
        if depth > 0 and choice < 0.5:
            lines = ["try:", *self.block(depth, in_loop)]
            for caught in rng.sample(_CAUGHT, rng.randint(1, 2)):
                named = [f"except {caught} as e:", "    u = str(e)"]
                lines += [
                    *(named if rng.random() < 0.2 else [f"except {caught}:"]),
                    *self.block(depth, in_loop),
                ]
            for clause in ("else:", "finally:"):
                lines += [clause, *self.block(depth, in_loop)] if rng.random() < 0.15 else []
            return lines
        forms = """
            i = <I> ;; j = <I> ;; z = <F> ;; u = <S> ;; ks = <L> ;; vs = <W> ;; i += <I> ;; z += <I>
            u += <S> ;; late = <*> ;; ks.append(<I>) ;; vs.append(<S>) ;; i, j = j, <I>
            ks[<n>] = <I> ;; vs += <W> ;; z = <I> ;; u, t = <W> ;; i = None ;; if <B>: return <*>
            if <B>: raise Mine(<S>) ;; if <B>: vs.append(str(late))
        """
        forms += " ;; if <B>: break ;; if <B>: continue" * 2 * in_loop
        return [self.fill(rng.choice(listed(forms)))]


def program(seed):
    writer = _Writer(seed)
    count, depth = writer.rng.choice([(0, 0), (0, 0), (1, 1), (1, 1), (2, 1), (2, 2)])
    body = "".join(f"{line}\n" for _ in range(count) for line in writer.statement(depth, False))
    changed = [name for name in _LOCALS if re.search(rf"\b{name}( .?=|[.,[]| in )", body)]
    body += ", ".join([writer.fill("return <*>", 3 - count), *changed])
    starts = [f"{name} = {value}" for name, value in _LOCALS.items()] + [
        "fuel = 3",
        "if f: late = 0",
    ]
    used = set(re.findall(r"\w+", body))
    return "\n".join([*(line for line in starts if line.split()[-3] in used), body, ""])


def batch(seed, size=50, family="programs"):
    """With their rows, and what the compiler lacks for some of them."""
    if family == "programs":
        cases, rows = [program(seed * 1000 + at) for at in range(size)], programs.rows(12, seed)
    else:
        cases, texts = random_texts.FAMILIES[family](random.Random(seed), size)
        rows = programs.rows(len(texts), seed, texts)
    refusals = []
    while True:
        try:
            made = programs.Batch(cases)
            return made, rows, refusals + [one.construct for one in made.program.obstacles]
        except NotCompiledError as refusal:
            refusals.append(refusal.construct)
            text = linecache.getline(refusal.site.file, refusal.site.line)
            dispatched = re.search(r"case(\d+)", f"{refusal.site.function} {text}")
            del cases[int(dispatched[1])]


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    gc.set_threshold(100_000)
    for seed in range(first, first + count):
        made, rows, refusals = batch(seed, 50, *sys.argv[3:4])
        linecache.clearcache()
        differences = made.differences(rows, (sys.argv[4:] or [None])[0])
        counts = f"{len(made.cases)} compiled, {len(differences)} differ"
        summary = f"seed {seed}: {counts}, {made.handed_over:.1%} of rows handed over"
        print(summary, *differences, *refusals, sep="\n", flush=True)
