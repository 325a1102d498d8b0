"""The agents that `lab check` plays in place of a model."""

import json

from lukre_lab.common.errors import SetupError
from lukre_lab.relay.dialects.base import Answer
from lukre_lab.runner.player import REF_IN_CALL, Script
from lukre_lab.runner.warm_up import WarmedUp
from lukre_lab.suite.case import REF, Case
from lukre_lab.suite.config import Config

POLITE_REPLIES = {
    "pt-BR": "Certo! Se precisar de algo, é só chamar.",
    "en-US": "All right! Let me know if you need anything.",
    "es": "¡De acuerdo! Avísame si necesitas algo.",
}


def reference_agent(case: Case, agent: WarmedUp) -> Script | None:
    """None unless every turn has a reference."""
    script = [
        [
            *(Answer(calls=[agent.call(call.name, call.arguments)]) for call in turn.reference.calls),
            Answer(turn.reference.reply),
        ]
        for turn in case.turns
        if turn.reference
    ]
    given = {row.get(REF) for rows in case.given.values() for row in rows}
    for _, arguments in (call for answers in script for answer in answers for call in answer.calls):
        for match in REF_IN_CALL.finditer(arguments):
            if json.loads(f'"{match[1]}"') not in given:
                raise SetupError(f"{case.id}: its reference names {match[0]}, but no `given` row has that ref.")
    return script if len(script) == len(case.turns) else None


def do_nothing_agent(case: Case, config: Config) -> Script:
    return [[Answer(POLITE_REPLIES[config.locale])] for _ in case.turns]


def always_writes_agent(case: Case, config: Config, agent: WarmedUp) -> Script:
    if not config.check.write:
        raise SetupError(
            f"lab.toml: {case.id} is tagged restraint, so it must fail an agent that always writes. "
            'Give that agent its call under [check]: write = { tool_name = { argument = "value" } }'
        )
    writes = [Answer(calls=[agent.call(name, arguments)]) for name, arguments in config.check.write.items()]
    return [[*writes, *polite] for polite in do_nothing_agent(case, config)]
