"""The proxy that the environment names for a provider."""

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from lukre_lab.common.errors import SetupError

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def proxy_for(base_url: str) -> str | None:
    url = urlsplit(base_url)
    if url.hostname in LOOPBACK or proxy_bypass(url.netloc) or not (proxy := getproxies().get(url.scheme)):
        return None
    if "://" not in proxy:  # as curl and Hermes read it
        return f"http://{proxy}"
    if not proxy.lower().startswith(("http://", "https://")):
        raise SetupError(f"{url.scheme.upper()}_PROXY must be an HTTP proxy, such as http://127.0.0.1:3128.")
    return proxy
