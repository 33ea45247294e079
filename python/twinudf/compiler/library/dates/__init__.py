"""`datetime`. A date is days since 1970, and a timedelta is microseconds."""

from twinudf.compiler.library.dates import (
    calendars,
    clocks,
    datetimes,
    days,
    strftime,
    strptime,
    timedeltas,
)

__all__ = ["calendars", "clocks", "datetimes", "days", "strftime", "strptime", "timedeltas"]
