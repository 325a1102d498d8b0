"""Real Hermes as production runs it: the profile, the chosen plugins, and none of the lab's tuning."""

import asyncio
import shutil
import signal
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx
import yaml

from lukre_lab.stack.cache import ensure_environment
from lukre_lab.stack.processes import Process, Supervisor, free_port

REPOSITORY = Path(__file__).parents[2]
IDENTITY, COLLECTOR, BUNDLED = "lukre-identity", "lukre-collector", "observability/langfuse"
OWN_PLUGINS = {IDENTITY: "identity", COLLECTOR: "collector"}
NO_OUTSIDE_HOSTS = {
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    "model_catalog": {"enabled": False},
    "curator": {"enabled": False},
    "kanban": {"dispatch_in_gateway": False},
    "stt": {"enabled": False},
}


@dataclass
class Reply:
    text: str
    seconds: float  # from the message's arrival until the reply was sent


@dataclass
class ProductionHermes:
    url: str
    home: Path
    launch: Callable[[], Process]
    http: httpx.Client

    def start(self):
        """Also after a kill, on the same home."""
        self.process = self.launch()
        asyncio.run(self.process.until(self.is_ready))

    def kill(self):
        self.process.popen.kill()
        self.process.popen.wait()

    def say(self, sender, text, photo=None):
        body = {"sender": sender, "text": text, "photo": photo and str(photo)}
        return Reply(**self.http.post(f"{self.url}/turn", json=body).raise_for_status().json())

    def shut_down(self):
        self.process.popen.send_signal(signal.SIGTERM)
        self.process.popen.wait(30)

    async def is_ready(self):
        with suppress(httpx.TransportError):
            return self.http.get(f"{self.url}/health").is_success
        return False


def write_home(home, model_url, service_url, plugins, retries, titles=False):
    shutil.copytree(REPOSITORY / "profile", home)
    for name in OWN_PLUGINS.keys() & set(plugins):
        shutil.copytree(REPOSITORY / "lukre_lab/plugins" / OWN_PLUGINS[name], home / "plugins" / name)
    chat = home / "plugins/test-chat"
    chat.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("production_chat.py"), chat / "__init__.py")
    (chat / "plugin.yaml").write_text("name: test-chat\n")
    settings = yaml.safe_load((home / "config.yaml").read_text()) | NO_OUTSIDE_HOSTS
    settings["plugins"] = {"enabled": ["test-chat", *plugins]}
    settings["agent"]["api_max_retries"] = retries
    settings["model"] |= {"provider": "custom", "default": "gpt-5-mini", "base_url": model_url, "api_key": "unused"}
    settings["model"] |= {"ollama_num_ctx": 0, "supports_vision": True, "context_length": 400_000}
    settings["auxiliary"]["title_generation"]["enabled"] = titles
    if not service_url:
        del settings["mcp_servers"]
    (home / "config.yaml").write_text(yaml.safe_dump(settings))


@contextmanager
def production_hermes(model_url, service_url=None, *, plugins=(), env=None, retries=3, executable=None, titles=False):
    """`env` holds the plugins' variables. Without a service, the agent has no tools."""
    executable = executable or ensure_environment("hermes", print) / "hermes"
    with Supervisor() as supervisor, httpx.Client(timeout=120, trust_env=False) as http:
        user, port = supervisor.new_folder("user"), free_port()
        home = supervisor.new_folder("hermes") / "home"
        write_home(home, model_url, service_url, plugins, retries, titles)
        variables = {
            "LUKRE_SERVICE_URL": service_url or "",
            "WHATSAPP_ALLOW_ALL_USERS": "true",
            "WHATSAPP_HOME_CHANNEL": "home",
            "TEST_CHAT_PORT": port,
            **(env or {}),
        }
        (home / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
        places = {"HOME": str(user), "HERMES_HOME": str(home), "TMPDIR": str(user)}
        launch = partial(supervisor.start, "Hermes", [executable, "gateway", "run"], env=places, cwd=user)
        hermes = ProductionHermes(f"http://127.0.0.1:{port}", home, launch, http)
        hermes.start()
        yield hermes


def plugin_variables(service):
    """What the identity and collector plugins need to reach a running service."""
    return {
        "LUKRE_IDENTITY_SECRET": service.secret,
        "LUKRE_TELEMETRY_URL": service.events_url,
        "LUKRE_TELEMETRY_TOKEN": service.token,
    }
