"""Spares Hermes work that cannot change what the model sees."""

import ssl


def skip_certificates() -> None:
    """Hermes reloads every authority's certificate for each call. Here it speaks only plain HTTP on loopback."""
    ssl.SSLContext.load_verify_locations = lambda *args, **kwargs: None  # type: ignore[method-assign]
    ssl.SSLContext.load_default_certs = lambda *args, **kwargs: None  # type: ignore[method-assign]
