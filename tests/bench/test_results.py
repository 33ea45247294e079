"""How the benchmarks time their entrants."""

from functools import partial
from types import SimpleNamespace

from twinudf.commands.bench import results


def test_a_race_gives_the_median_of_the_warm_runs_within_the_budget(monkeypatch):
    costs, spent = {"quick": iter([50, 1, 4, 2]), "slow": iter([50, 6, 8, 99])}, []
    monkeypatch.setattr(results, "time", SimpleNamespace(perf_counter=partial(sum, spent)))
    entrants = {name: lambda name=name: spent.append(next(costs[name])) for name in costs}
    assert results.race(entrants, rounds=3, budget=10) == {"quick": 2, "slow": 7}
    assert spent == [50, 50, 1, 6, 4, 8, 2]
