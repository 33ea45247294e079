"""Functions of vectors."""

from twinudf.catalogue.entry import Function, Kind, Signature

_PAIRS = (
    Signature((Kind.FLOAT_ARRAY, Kind.FLOAT_ARRAY), Kind.FLOAT),
    Signature((Kind.DOUBLE_ARRAY, Kind.DOUBLE_ARRAY), Kind.DOUBLE),
)
_UNEQUAL = "a and b must have the same length, got {0} and {1}."
_AS_COSINE = "It adds, and takes a constant vector, as `cosine_similarity` does."
_PAIR_INPUT = "A NULL element gives NULL. Vectors of unequal length fail the query."


def _versus(name: str) -> str:
    return (
        f"Spark 4.2's `{name}` takes only floats and adds in single precision, so its last digits "
        "differ and it overflows on large elements."
    )


ENTRIES = (
    Function(
        name="cosine_similarity",
        family="vectors",
        parameters=("a", "b"),
        signatures=_PAIRS,
        summary="The cosine of the angle between two vectors.",
        details="It never overflows and stays within [-1, 1]. The twins add in double precision "
        "and in one order, so they agree to the last bit. A float column beside a double column "
        "gives DOUBLE. A constant vector is not copied for each row. It is cast to the type of the "
        "column beside it, so keep it within FLOAT's range for a float column.",
        bad_input="A zero or empty vector, or a NULL element, gives NULL. A NaN or infinite "
        "element gives NaN. Vectors of unequal length fail the query.",
        example=(
            ([3.0, 4.0], [4.0, 3.0], 0.96),
            ([0.0, 0.0], [4.0, 3.0], None),
            (None, [4.0, 3.0], None),
        ),
        versus_spark=_versus("vector_cosine_similarity"),
        row_error=_UNEQUAL,
    ),
    Function(
        name="dot",
        family="vectors",
        parameters=("a", "b"),
        signatures=_PAIRS,
        summary="The inner product of two vectors.",
        details=f"{_AS_COSINE} Empty vectors give 0.",
        bad_input=f"{_PAIR_INPUT} A product beyond DOUBLE's range gives infinity or NaN.",
        example=(([3.0, 4.0], [4.0, 3.0], 24.0), (None, [4.0, 3.0], None)),
        versus_spark=_versus("vector_inner_product"),
        row_error=_UNEQUAL,
    ),
    Function(
        name="l2_distance",
        family="vectors",
        parameters=("a", "b"),
        signatures=_PAIRS,
        summary="The Euclidean distance between two vectors.",
        details=f"{_AS_COSINE} No square overflows or underflows.",
        bad_input=_PAIR_INPUT,
        example=(([4.0, 6.0], [1.0, 2.0], 5.0), (None, [4.0, 3.0], None)),
        versus_spark=_versus("vector_l2_distance"),
        row_error=_UNEQUAL,
    ),
    Function(
        name="norm",
        family="vectors",
        parameters=("vector",),
        signatures=(
            Signature((Kind.FLOAT_ARRAY,), Kind.FLOAT),
            Signature((Kind.DOUBLE_ARRAY,), Kind.DOUBLE),
        ),
        summary="The Euclidean length of a vector.",
        details="It adds in double precision, and no square overflows or underflows.",
        bad_input="A NULL element gives NULL.",
        example=(([3.0, 4.0], 5.0), (None, None)),
        versus_spark=_versus("vector_norm"),
        related=("normalize",),
    ),
    Function(
        name="normalize",
        family="vectors",
        parameters=("vector",),
        signatures=(
            Signature((Kind.FLOAT_ARRAY,), Kind.FLOAT_ARRAY),
            Signature((Kind.DOUBLE_ARRAY,), Kind.DOUBLE_ARRAY),
        ),
        summary="A vector divided by its Euclidean length.",
        details="An empty vector stays empty.",
        bad_input="A zero vector, or a NULL element, gives NULL.",
        example=(([3.0, 4.0], [0.6, 0.8]), ([0.0, 0.0], None), (None, None)),
        versus_spark=_versus("vector_normalize"),
        related=("norm",),
    ),
)
