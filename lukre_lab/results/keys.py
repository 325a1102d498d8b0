"""This module keeps the environment's keys out of what a run stores, whoever repeats them: an agent or a grader."""

import re
from collections.abc import Mapping
from typing import TypeVar

import orjson
from pydantic import BaseModel

Record = TypeVar("Record", bound=BaseModel)

HIDDEN = "[hidden]"
SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)$", re.IGNORECASE)
# A short value or a plain word, such as "ollama" or "not-needed", is a placeholder that a reply could hold by chance.
SECRET_VALUE = re.compile(r"(?=.*\d)(?=.*\D).{8,}|.{16,}")


class KeyMask:
    """This replaces the value of every variable that is named like a secret."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        values = {value.strip() for name, value in environment.items() if SECRET_NAME.search(name)}
        keys = [key for key in values if SECRET_VALUE.fullmatch(key) and key.isprintable()]
        self._keys = sorted(keys, key=len, reverse=True)

    def text(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, HIDDEN)
        return text

    def json(self, data: bytes) -> bytes:
        for key in self._keys:
            data = data.replace(orjson.dumps(key)[1:-1], HIDDEN.encode())
        return data

    def record(self, record: Record) -> Record:
        data = record.model_dump_json().encode() if self._keys else b""
        return record if (masked := self.json(data)) == data else record.model_validate_json(masked)
