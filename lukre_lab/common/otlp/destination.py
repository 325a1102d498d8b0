"""Which Langfuse to talk to, from its standard variables."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from lukre_lab.common.errors import SetupError

CLOUD = "https://cloud.langfuse.com"  # Langfuse's own default
KEY_VARIABLES = ("LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY")


@dataclass(frozen=True)
class Destination:
    base_url: str
    public_key: str = field(repr=False)
    secret_key: str = field(repr=False)

    def api(self, path: str) -> str:
        return f"{self.base_url}/api/public/{path}"


def configured_destination() -> Destination | None:
    """None without keys: then nothing is sent anywhere."""
    public, secret = (os.environ.get(variable, "").strip() for variable in KEY_VARIABLES)
    if not public and not secret:
        return None
    if not public or not secret:
        raise SetupError(f"Langfuse needs both {' and '.join(KEY_VARIABLES)}, and only one is set.")
    url = (os.environ.get("LANGFUSE_BASE_URL") or os.environ.get("LANGFUSE_HOST") or CLOUD).strip().rstrip("/")
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
        raise SetupError(f"LANGFUSE_BASE_URL must be an address such as {CLOUD}, with no login in it.")
    return Destination(url, public, secret)
