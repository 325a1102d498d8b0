"""Both ends of a judge's call, for scripted models."""

import json


def ruling(verdict, reason="Because."):
    return json.dumps({"reason": reason, "verdict": verdict})


def data_in(asked):
    return json.loads(asked.said.removeprefix("<data>").removesuffix("</data>"))
