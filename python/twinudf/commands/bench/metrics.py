"""twinudf.metrics beside XGBoost: a booster with no trees, given the scores as its base margin."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import xgboost

from twinudf.commands.bench import data
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check, race
from twinudf.metrics import evaluate

# Each metric, whether it is by group, and the milliseconds that an H100 should need at most.
CASES = (
    ("ndcg@10", True, 1),
    ("map@10", True, 1),
    ("pre@2", True, 1),
    ("auc", True, 3),
    ("aucpr", True, 3),
    ("auc", False, 3),
    ("aucpr", False, None),
)


def on_cpu(options: Options) -> Iterator[Result]:
    return _run(options, np, "cpu")


def on_gpu(options: Options) -> Iterator[Result]:
    import cupy

    return _run(options, cupy, "cuda")


def _run(options: Options, xp: Any, device: str) -> Iterator[Result]:
    host = data.rankings(options.groups)
    table = {name: xp.asarray(column) for name, column in host.items()}
    size = sum(column.nbytes for column in host.values())
    features = np.zeros((len(host["score"]), 1), np.float32)
    matrices = {
        grouped: xgboost.DMatrix(
            features,
            host["label"],
            base_margin=host["score"],
            qid=host["group"] if grouped else None,
        )
        for grouped in (True, False)
    }
    for metric, grouped, milliseconds in CASES:
        settings = {"device": device, "objective": "reg:squarederror", "eval_metric": metric}
        booster = xgboost.train(settings, matrices[grouped], 0)
        group = "group" if grouped else None
        ours = partial(evaluate, table, group=group, metrics=metric, convention="xgboost")
        theirs = partial(booster.eval, matrices[grouped])
        case = f"{metric} {'by group' if grouped else 'of all rows'}, {device}"
        if not (grouped and metric == "auc"):  # XGBoost's is another metric
            check(abs(ours()[metric] - float(theirs().rpartition(":")[2])) < 1e-5, case)
        # Apart, since XGBoost's threads spin for a while after their work.
        mine = race({"ours": ours}, rounds=21, budget=1)["ours"]
        peer = race({"XGBoost": theirs}, budget=1)["XGBoost"]
        yield Result("metrics", case, size, mine, "XGBoost", peer, 2 if xp is np else None)
        if xp is not np and milliseconds:
            yield Result("metrics", case, size, mine, f"{milliseconds} ms", milliseconds / 1e3, 1)
