"""`datetime`. A date is days since 1970, and a timedelta is microseconds."""

from twinudf.compiler.library.dates import calendars, days, moments, reading, spans, writing

__all__ = ["calendars", "days", "moments", "reading", "spans", "writing"]
