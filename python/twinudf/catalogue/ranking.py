"""The metrics of one ranked list. twinudf.metrics averages them over groups."""

from twinudf.catalogue.entry import Function, Kind, Signature
from twinudf.catalogue.options import Choice, Number, Option

K = Number("k", default=0)
CONVENTION = Choice("convention", choices=("twinudf", "xgboost", "sklearn", "trec", "spark"))

_SCORES, _LABELS = [4.0, 3.0, 2.0, 1.0], [0.0, 1.0, 1.0, 0.0]
_EMPTY = (
    "A list with nothing relevant gives NULL, or what the library that `convention` names gives."
)
_AREA = (
    "A list of one class gives NULL. By default a label under 1 is that share of a relevant item, "
    "and another library's `convention` has that library's classes."
)


def _metric(
    name: str, summary: str, details: str, example: float, options: tuple[Option, ...]
) -> Function:
    return Function(
        name=name,
        family="ranking",
        parameters=("scores", "labels"),
        options=options,
        signatures=(Signature((Kind.NUMBER_ARRAY, Kind.NUMBER_ARRAY), Kind.DOUBLE),),
        shared_class="Ranking",
        summary=summary,
        details=f"{details} An item is relevant if its label is positive, and not retrieved if its "
        "score is NULL. Ties are averaged, or for aucpr taken as one threshold."
        " The twins agree to 1e-12.",
        bad_input="Lists of unequal length, a NaN, or a label over 1e38 (900 where the gain is "
        "exponential) fail the query. So does a negative label, unless the convention's peer takes "
        "it, and a NULL label, except under `trec`: there it is 0, and a list of them gives NULL.",
        row_error="scores and labels must have the same length (got {0} and {1}), with no NaN and "
        "no label that the convention refuses, such as a negative, huge or NULL one.",
        example=((_SCORES, _LABELS, example), (None, _LABELS, None)),
    )


ENTRIES = (
    _metric(
        "ndcg",
        "Normalised discounted cumulative gain.",
        f"The convention sets the gain. {_EMPTY}",
        0.6934264036172708,
        (K, CONVENTION),
    ),
    _metric(
        "average_precision",
        "The mean of the precision at each relevant item.",
        f"The convention sets the divisor. {_EMPTY}",
        7 / 12,
        (K, CONVENTION),
    ),
    _metric(
        "precision_at_k",
        "The share of the first k items that is relevant.",
        f"The convention sets the divisor of a list shorter than k. {_EMPTY}",
        0.5,
        (K, CONVENTION),
    ),
    _metric(
        "recall_at_k",
        "The share of the relevant items that is among the first k.",
        _EMPTY,
        1.0,
        (K, CONVENTION),
    ),
    _metric(
        "reciprocal_rank",
        "One over the rank of the first relevant item.",
        f"It is 0 if none is among the first k. {_EMPTY}",
        0.5,
        (K, CONVENTION),
    ),
    _metric("auc", "The area under the ROC curve.", _AREA, 0.5, (CONVENTION,)),
    _metric(
        "aucpr",
        "The area under the precision-recall curve.",
        f"The convention sets how its points are joined. {_AREA}",
        0.4506938556659451,
        (CONVENTION,),
    ),
)
