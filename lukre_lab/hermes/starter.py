"""`lab init --from` writes these files for a Hermes profile: a copy without keys, a `lab.toml` and a first case."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml

from lukre_lab.errors import InputError
from lukre_lab.hermes.profile import Profile, load_profile
from lukre_lab.suite.files import read_text

REMOVED = '"(removed)"'
_SECRET_NAME = re.compile(r"(?:key|token|secret|password|passwd|credentials?|authorization|cookie|dsn)$", re.IGNORECASE)
_SECRET_INSIDE = re.compile(
    r"://[^/\s]*:[^/\s]*@|[?&]\w*(?:key|token|secret)=|--[\w-]*(?:key|token|secret|password)=", re.I
)
_FROM_THE_ENVIRONMENT = re.compile(r"(?:Bearer )?\$\{\w+\}")
_LANGUAGES = {
    "pt-BR": r"\b(?:você|não|uma|são)\b",
    "es": r"\b(?:eres|usted|una|los|el)\b",
    "en-US": r"\b(?:you|the|and|are)\b",
}
_STARTERS = {  # a member, a message, a reply, and words that any good reply holds
    "en-US": ("Alex", "Hi! What can you do?", "Hi! How can I help you?", "help, assist, I can"),
    "pt-BR": ("Ana", "Oi! O que você faz?", "Oi! Como posso ajudar?", "ajud, posso, consigo"),
    "es": ("Lucía", "¡Hola! ¿Qué puedes hacer?", "¡Hola! ¿En qué puedo ayudarte?", "ayud, puedo"),
}
_CASE = """\
# yaml-language-server: $schema=../../docs/case.schema.json
# A first case, to prove that the agent starts. Add `given` rows, tools and expected rows to your own.
tags: [smoke]
turns:
  - say: "{say}"
    expect:
      reply: {{contains_any: [{words}]}}
    reference:
      reply: "{reply}"
"""
_DATABASE = """
# If a server keeps several customers in PostgreSQL, say how they are told apart and made:
# [database]
# tenant_column = "customer_id"
# create_tenant = "insert into customers (name, phone) values (%(name)s, %(sender)s) returning id"
"""


def starter_files(folder: Path) -> dict[str, bytes]:
    folder = folder.parent if folder.name == "config.yaml" else folder
    profile = load_profile(folder)
    if not profile.servers:
        raise InputError(f"{folder / 'config.yaml'}: it has no mcp_servers, and the lab tests an agent through those.")
    soul = profile.files["SOUL.md"].lower()
    locale = max(reversed(_LANGUAGES), key=lambda name: len(re.findall(_LANGUAGES[name], soul)))
    member, say, reply, words = _STARTERS[locale]
    settings = _without_secrets(read_text(folder / "config.yaml"))
    if examples := profile.settings.get("prefill_messages_file"):  # the copy lies beside config.yaml
        settings = re.sub(r"(?m)^prefill_messages_file:.*", f"prefill_messages_file: {json.dumps(examples)}", settings)
    copy = Profile(folder, yaml.safe_load(settings), {})
    texts = {f"profile/{name}": text for name, text in (profile.files | {"config.yaml": settings}).items()}
    texts["lab.toml"] = "\n".join(_settings(copy, locale, member)) + "\n" + _DATABASE
    texts["cases/first/hello.yaml"] = _CASE.format(say=say, reply=reply, words=words)
    return {name: text.encode() for name, text in texts.items()}


def _settings(profile: Profile, locale: str, member: str) -> Iterator[str]:
    yield from (f'locale = "{locale}"', f"today = {datetime.now(UTC).date()}", f'members = ["{member}"]')
    enabled = [
        name for name, own in (profile.settings.get("platforms") or {}).items() if (own or {}).get("enabled", True)
    ]
    platforms = [*enabled, *(name for name in profile.settings.get("platform_toolsets") or () if name != "cli")]
    if platforms and platforms[0] != "whatsapp":
        yield from ("", "[hermes]", f"platform = {json.dumps(platforms[0])}")
    for name, server in profile.servers.items():
        yield from ("", f"[services.{name if re.fullmatch('[A-Za-z0-9_-]+', name) else json.dumps(name)}]")
        yield from _over_stdio(server) if server.get("command") else _over_http(server)


def _over_stdio(server: dict[str, Any]) -> Iterator[str]:
    yield f"command = {json.dumps([str(word) for word in (server['command'], *(server.get('args') or ()))])}"
    if variables := server.get("env"):
        yield f"# env = {{ {', '.join(f'{name} = {chr(34) * 2}' for name in variables)} }} # never production's values"


def _over_http(server: dict[str, Any]) -> Iterator[str]:
    yield 'start = [] # fill in the command that starts it, such as ["{python}", "server.py"]'
    yield 'env = { PORT = "{port}" } # if it has a database, add DATABASE_URL = "{admin_database_url}"'
    yield '# migrate = ["{python}", "server.py", "migrate"] # makes its tables'
    yield '# caller = { phone = "{sender}" } # arguments that say who is calling'
    if (path := urlsplit(re.sub(r"^\$\{\w+\}", "http://host", str(server.get("url", "")))).path) not in (
        "/mcp",
        "(removed)",
    ):
        yield f"mcp_path = {json.dumps(path or '/')}"


def _without_secrets(text: str) -> str:
    """Replaces values where they stand, so that the comments and the layout stay. The lab uses none of them."""
    secrets = sorted(set(_secrets_in(yaml.compose(text, yaml.SafeLoader), is_secret=False)), reverse=True)
    for start, end in secrets:
        text = text[:start] + REMOVED + "\n" * text[start:end].endswith("\n") + text[end:]
    return text


def _secrets_in(node: yaml.Node | None, *, is_secret: bool) -> Iterator[tuple[int, int]]:
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            is_named_so = bool(_SECRET_NAME.search(str(key.value))) or key.value in ("env", "headers", "extra_headers")
            yield from _secrets_in(value, is_secret=is_secret or is_named_so)
    elif isinstance(node, yaml.SequenceNode):
        for before, item in zip([None, *node.value], node.value, strict=False):
            follows_a_flag = bool(before and re.fullmatch(r"--?[\w-]*(?:key|token|secret|password)", str(before.value)))
            yield from _secrets_in(item, is_secret=is_secret or follows_a_flag)
    elif node and node.value and not node.tag.endswith((":bool", ":null")):
        is_secret = is_secret or bool(_SECRET_INSIDE.search(node.value))
        if is_secret and not _FROM_THE_ENVIRONMENT.fullmatch(node.value):
            yield node.start_mark.index, node.end_mark.index
