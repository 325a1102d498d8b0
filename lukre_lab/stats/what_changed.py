"""What differs between the agents of two runs."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import unified_diff

from lukre_lab.results.run import Run
from lukre_lab.results.safe_settings import cleaned_profile

SYSTEM_PROMPT = "system prompt"


@dataclass(frozen=True)
class Change:
    what: str  # "model", "profile/SOUL.md", "system prompt", "tool summarize", "hermes-agent"
    diff: list[str]  # each line starts with +, -, a space or @@


def what_changed(before: Run, after: Run) -> list[Change]:
    old, new = _parts(before), _parts(after)
    if before.prompt and after.prompt:
        old[SYSTEM_PROMPT], new[SYSTEM_PROMPT] = before.prompt, after.prompt
    changes = list(_differences(old, new))
    if not (before.prompt and after.prompt):
        hashes = (before.hashes.prompt, after.hashes.prompt)
        if all(hashes) and hashes[0] != hashes[1] and not changes:
            changes.append(Change(SYSTEM_PROMPT, [" Its hash differs. One of the runs did not store its text."]))
    elif before.hashes.profile != after.hashes.profile and before.profile == after.profile:
        changes.append(
            Change("profile", [" A setting that runs do not store, a plugin, hermes.env or service.caller differs."])
        )
    return changes


def _parts(run: Run) -> dict[str, str]:
    return {
        "model": run.model,
        **{f"profile/{name}": text for name, text in cleaned_profile(run.profile, run.config).items()},
        **{f"tool {name}": json.dumps(tool, indent=1, ensure_ascii=False) for name, tool in run.tools.items()},
        "hermes-agent": run.versions.get("hermes-agent", ""),
    }


def _differences(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[Change]:
    for name in {**before, **after}:
        old, new = before.get(name, "").splitlines(), after.get(name, "").splitlines()
        if old != new:
            lines = list(unified_diff(old, new, n=1, lineterm=""))[2:]
            yield Change(name, lines[1:])
