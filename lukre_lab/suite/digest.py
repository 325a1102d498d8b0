"""This module gives a JSON value a short, stable hash."""

import hashlib

import orjson


def digest(value: object) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:20]
