"""Times as a learning system writes them for people."""

import re
from datetime import datetime

from dateutil import parser


def parse(text: str) -> datetime | None:
    """A date with its time of day, or None if it is not one or could be read in two ways."""
    if not re.search(r"\d:\d\d", text):
        return None
    year_first = re.match(r"\s*\d{4}", text)
    try:
        # Two orders expose "02/03", and two defaults a missing year, month or day.
        readings = {
            parser.parse(text, default=datetime(2000, 1, 1)),
            parser.parse(text, default=datetime(2004, 3, 3), dayfirst=not year_first),
        }
    except (ValueError, OverflowError):
        return None
    return readings.pop() if len(readings) == 1 else None
