"""Where downloads, environments and judges' answers are kept between runs."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("LUKRE_LAB_CACHE") or user_cache_path("lukre-lab")).absolute()
