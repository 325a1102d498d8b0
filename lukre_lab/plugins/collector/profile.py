"""This module gives the profile a hash, so that traces show which turns ran with the same one."""

import hashlib
import re
import time
from contextlib import suppress
from pathlib import Path

FRESH_SECONDS = 10
_EXAMPLES = re.compile(r"""^prefill_messages_file: *["']?([^"'#\n]*[^"'#\s])""", re.MULTILINE)


class ProfileHash:
    """This hashes the settings, SOUL.md, the example turns and the skills in Hermes' home."""

    def __init__(self, home: Path) -> None:
        self._home, self._hash, self._stale_at = home, "", 0.0

    def __call__(self) -> str:
        if time.monotonic() >= self._stale_at:
            settings = _read(self._home / "config.yaml")
            examples = [self._home / Path(n).expanduser() for n in _EXAMPLES.findall(settings.decode(errors="replace"))]
            files = [self._home / "SOUL.md", *examples, *sorted(self._home.glob("skills/**/SKILL.md"))]
            self._hash = hashlib.sha256(b"\0".join([settings, *map(_read, files)])).hexdigest()[:12]
            self._stale_at = time.monotonic() + FRESH_SECONDS
        return self._hash


def _read(file: Path) -> bytes:
    with suppress(OSError):
        return file.read_bytes()
    return b""
