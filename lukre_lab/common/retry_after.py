"""This module reads how long a server asked its client to wait."""

import math
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz


def retry_after_seconds(headers: Mapping[str, str]) -> float | None:
    """Reads Retry-After, as seconds or as a date. `headers` must ignore letter case."""
    value = headers.get("retry-after", "")
    try:
        seconds = float(value)
    except ValueError:
        moment = parsedate_tz(value)
        seconds = mktime_tz(moment) - time.time() if moment else math.nan
    return max(seconds, 0) if math.isfinite(seconds) else None
