"""What Hermes is started with, natively or in a container: its home and its environment."""

import hashlib
import json
import shutil
from pathlib import Path

import yaml

from lukre_lab.common.digest import digest
from lukre_lab.common.tool_names import tool_prefix
from lukre_lab.stack.hermes_settings import LAB_PLUGINS, agent_settings, lab_settings
from lukre_lab.stack.plan import Agent, StackPlan
from lukre_lab.stack.service import fill

PLUGINS = Path(__file__).parent.parent / "plugins"
# The relay does the waiting and the retrying, so Hermes' own timers must not fire first.
TIMERS = ("API_TIMEOUT", "API_CALL_STALE_TIMEOUT", "STREAM_READ_TIMEOUT", "STREAM_STALE_TIMEOUT")


def write_home(home: Path, plan: StackPlan, relay_url: str, service_url: str) -> None:
    """Of the profile's folder, only what shapes the agent comes along: no .env, login, session or job."""
    home.mkdir(exist_ok=True)
    for name, text in plan.agent.profile.files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text, encoding="utf-8")
    for folder, name in LAB_PLUGINS.items():
        shutil.copytree(PLUGINS / folder, home / "plugins" / name)
    for name in plan.agent.workspace.config.hermes.plugins:
        # One that is in neither place comes with Hermes, or from a package installed beside it.
        for source in (PLUGINS / name.removeprefix("lukre-"), plan.agent.profile.folder / "plugins" / name):
            if (source / "plugin.yaml").is_file():
                shutil.copytree(source, home / "plugins" / name, dirs_exist_ok=True)
    settings = yaml.dump(lab_settings(plan, relay_url, service_url), Dumper=yaml.CSafeDumper, sort_keys=False)
    (home / "config.yaml").write_text(settings, encoding="utf-8")


def profile_hash(agent: Agent) -> str:
    """Covers all that Hermes is given, hidden settings and the profile's plugins too, but not the way to the model."""
    config, folder = agent.workspace.config, agent.profile.folder
    plugin_files = {
        file.relative_to(folder).as_posix(): hashlib.sha256(file.read_bytes()).hexdigest()
        for name in config.hermes.plugins
        for file in (folder / "plugins" / name).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    settings = yaml.dump(agent_settings(agent, ""), Dumper=yaml.CSafeDumper)
    whole = digest([settings, agent.profile.files, plugin_files, config.hermes.env, config.service.caller])
    # Slow and hungry, since a baseline is committed and a short password could be found by trying them all.
    return hashlib.scrypt(whole.encode(), salt=b"lukre-lab profile", n=2**14, r=8, p=1, dklen=8).hex()


def hermes_environment(
    plan: StackPlan, address: str, token: str, relay_url: str, service_url: str, secret: str
) -> dict[str, str]:
    """The chat adapter listens on `address` for a caller with `token`. The service knows `secret`."""
    config = plan.agent.workspace.config
    platform = config.hermes.platform
    relay = {"BASE_URL": relay_url + plan.model.path, "API_KEY": plan.model.token}
    return {
        **{f"OPENROUTER_{name}": value for name, value in relay.items() if plan.model.openrouter},
        "HERMES_GATEWAY_NO_SUPERVISE": "1",  # or the published image would outlive a Hermes that died
        **{f"HERMES_{timer}": "86400" for timer in TIMERS},
        f"{platform.upper()}_ALLOW_ALL_USERS": "true",
        "GATEWAY_ALLOW_ALL_USERS": "true",
        f"{platform.upper()}_HOME_CHANNEL": "lab",  # without one, each new chat gets a notice
        "LUKRE_LAB_PLATFORM": platform,
        "LUKRE_LAB_ADDRESS": address,
        "LUKRE_LAB_TOKEN": token,
        "LUKRE_LAB_TURNS_AT_ONCE": str(plan.trials_at_once),
        "LUKRE_LAB_PROVIDER_URL": plan.model.provider_url,
        "LUKRE_LAB_RELAY_PORT": relay_url.rpartition(":")[2],
        "LUKRE_LAB_API_MODE": plan.model.mode,
        "LUKRE_IDENTITY_SECRET": secret,
        "LUKRE_IDENTITY_TOOLS": tool_prefix(config.service.name),
        "LUKRE_IDENTITY_ARGUMENTS": json.dumps(config.service.caller),
        **{
            name: fill(text, {"service_url": service_url, "secret": secret}) for name, text in config.hermes.env.items()
        },
    }
