"""What the stand-in can be told to do wrong. A plain number is a fault too: that status, with nothing stored."""

import math
import time
from collections import Counter
from dataclasses import dataclass

LOST = "lost"  # the request is stored, then the connection drops
HOBBY = {"ingestion": 1000, "datasets": 100, "media": 1000, "general": 30}  # requests a minute


@dataclass(frozen=True)
class RateLimited:
    retry_after: float


@dataclass(frozen=True)
class Hang:
    """Waits, then answers as usual if the client is still there."""

    seconds: float


@dataclass
class Injection:
    path_part: str
    fault: object
    times: float
    method: str | None
    after: int

    def fires(self, method, path):
        if self.times <= 0 or self.path_part not in path or self.method not in (None, method):
            return False
        if self.after:
            self.after -= 1
            return False
        self.times -= 1
        return True


class HobbyLimit:
    """Langfuse Cloud's fixed windows, each `seconds` long instead of a minute."""

    def __init__(self, seconds):
        self.seconds = seconds
        self.opened = {}
        self.used = Counter()

    def fault_for(self, path):
        if path.startswith(("otel/", "ingestion")):
            bucket = "ingestion"
        else:
            bucket = "datasets" if "dataset" in path else "media" if path.startswith("media") else "general"
        now = time.monotonic()
        if now - self.opened.get(bucket, -math.inf) >= self.seconds:
            self.opened[bucket], self.used[bucket] = now, 0
        self.used[bucket] += 1
        if self.used[bucket] > HOBBY[bucket]:
            return RateLimited(math.ceil(self.opened[bucket] + self.seconds - now))
        return None
