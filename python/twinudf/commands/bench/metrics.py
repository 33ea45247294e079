"""twinudf.metrics beside XGBoost's metrics.

XGBoost evaluates only through a booster, which is given the scores as its base margin. The time of
the same call with no metric is subtracted from its own.
"""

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

# The milliseconds that an H100 should need at most.
BY_GROUP: dict[str, int | None] = {"ndcg@10": 1, "map@10": 1, "pre@2": 1, "auc": 3, "aucpr": 3}
OF_ALL_ROWS = {"auc": 3, "aucpr": None}


def on_cpu(options: Options) -> Iterator[Result]:
    return _run(options, np, "cpu")


def on_gpu(options: Options) -> Iterator[Result]:
    import cupy

    return _run(options, cupy, "cuda")


def _run(options: Options, xp: Any, device: str) -> Iterator[Result]:
    host = data.rankings(options.groups)
    table = {name: xp.asarray(column) for name, column in host.items()}
    size = sum(column.nbytes for column in host.values())
    features = xp.zeros((len(host["score"]), 1), np.float32)
    for grouped in (True, False):
        ids = table["group"] if grouped else None
        matrix = xgboost.DMatrix(features, table["label"], base_margin=table["score"], qid=ids)
        idle = _booster(matrix, device, disable_default_eval_metric=True)
        # Apart, since XGBoost's threads spin for a while after their work.
        overhead = race({"it": partial(idle.eval, matrix)}, budget=0.5)["it"]
        for metric, milliseconds in (BY_GROUP if grouped else OF_ALL_ROWS).items():
            group = "group" if grouped else None
            ours = partial(evaluate, table, group=group, metrics=metric, convention="xgboost")
            theirs = partial(_booster(matrix, device, eval_metric=metric).eval, matrix)
            case = f"{metric} {'by group' if grouped else 'of all rows'}, {device}"
            if not (grouped and metric == "auc"):  # XGBoost's is another metric
                check(abs(ours()[metric] - float(theirs().rpartition(":")[2])) < 1e-5, case)
            mine = race({"ours": ours}, rounds=21, budget=0.5)["ours"]
            peer = max(race({"XGBoost": theirs}, budget=0.5)["XGBoost"] - overhead, 0)
            target, extra = 2 if xp is np else None, {"subtracted_ms": overhead * 1e3}
            yield Result("metrics", case, size, mine, "XGBoost", peer, target, extra)
            if xp is not np and milliseconds:
                limit = f"{milliseconds} ms", milliseconds / 1e3
                yield Result("metrics", case, size, mine, *limit, 1)


def _booster(matrix: Any, device: str, **settings: Any) -> Any:
    """One tree that adds nothing to the scores, so that XGBoost caches its predictions."""
    settings |= {"device": device, "objective": "reg:squarederror", "eta": 0, "max_depth": 1}
    booster = xgboost.Booster(settings, [matrix])  # xgboost.train would drop the cache
    booster.update(matrix, 0)
    return booster
