"""A tool: its schema and the checking of its arguments, both from one declaration."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from lukre_lab.finance.household import Refusal, Row
from lukre_lab.finance.parameters import Parameter


class Tool:
    """Named after `run`, which takes a household, then arguments: required unless they have a default."""

    def __init__(self, run: Callable[..., Awaitable[Row]], about: str, /, **parameters: Parameter) -> None:
        self.run = run
        self.name = run.__name__
        self.description = about
        self.parameters = parameters
        signature = inspect.signature(run).parameters
        self.required = [
            name for name in parameters if name in signature and signature[name].default is inspect.Parameter.empty
        ]

    def schema(self) -> dict[str, Any]:
        properties = {name: parameter.schema for name, parameter in self.parameters.items()}
        required = {"required": self.required} if self.required else {}
        return {"type": "object", "properties": properties, **required}

    def read(self, arguments: Mapping[str, object]) -> dict[str, object]:
        """Typed values, or a refusal that lists every fault so that one retry can mend them all."""
        values, faults = {}, []
        if unknown := arguments.keys() - self.parameters.keys():
            accepted = ", ".join(self.parameters) or "nenhum"
            faults.append(f"Argumento desconhecido: {', '.join(sorted(unknown))[:200]}. Aceitos: {accepted}.")
        for name, parameter in self.parameters.items():
            given = arguments.get(name)
            # Models often fill the arguments they do not need with null or "".
            text = "" if given is None else str(given).strip()
            if not text:
                if name in self.required:
                    faults.append(f"Falta {name}: envie {parameter.expected}.")
            elif type(given) in (str, int, float) and (value := parameter.read(text)) is not None:
                values[name] = value
            else:
                faults.append(f"{name} inválido: envie {parameter.expected}.")
        if faults:
            raise Refusal(" ".join(faults))
        return values
