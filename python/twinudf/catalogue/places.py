"""Functions of latitude and longitude, in degrees."""

from twinudf.catalogue.entry import Function, Kind, only
from twinudf.catalogue.options import Number

_BAD_INPUT = "NaN gives NULL. A latitude beyond 90 or a longitude beyond {} fails the query."
_OUT_OF_RANGE = "a latitude must be within 90 of 0, and a longitude within {}. Latitude goes first."

ENTRIES = (
    Function(
        name="haversine",
        family="places",
        parameters=("lat1", "lon1", "lat2", "lon2"),
        signatures=only(*[Kind.DOUBLE] * 5),
        summary="The great-circle distance between two places, in kilometres.",
        details="Angles are in degrees, and the sphere has the Earth's mean radius, 6,371.0088 km. "
        "The twins agree to a micrometre.",
        bad_input=_BAD_INPUT.format(360),
        row_error=_OUT_OF_RANGE.format(360),
        example=((45.7597, 4.8422, 48.8567, 2.3508, 392.2172595594), (None, 0.0, 0.0, 0.0, None)),
    ),
    Function(
        name="geohash",
        family="places",
        parameters=("lat", "lon"),
        options=(Number("precision", default=12, most=12),),
        signatures=only(Kind.DOUBLE, Kind.DOUBLE, Kind.STRING),
        summary="The name of the geohash cell that holds a place, in `precision` characters.",
        details="Angles are in degrees. A place on a border is in the cell to its north or east.",
        bad_input=_BAD_INPUT.format(180),
        row_error=_OUT_OF_RANGE.format(180),
        example=((57.64911, 10.40744, "u4pruydqqvj8"), (None, 0.0, None)),
    ),
)
