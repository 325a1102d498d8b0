"""Checks that `[claims]` in lab.toml names only what the tables have."""

from collections.abc import Collection

from lukre_lab.suite.config import Config
from lukre_lab.suite.faults import Place, unknown

FLAG = ["true", "false"]


def check_claims(config: Config, place: Place) -> None:
    claims = config.claims
    kinds = {column: kind for table in config.tables.values() for column, kind in table.columns.items()}
    integers = [column for column, kind in kinds.items() if kind == "integer"]
    values = {
        column: config.choices.get(kind, FLAG) for column, kind in kinds.items() if kind in ("boolean", *config.choices)
    }
    values |= {link.flag: FLAG for link in config.promote.links if link.flag}

    def is_among(noun: str, name: str, known: Collection[str], at: Place) -> bool:
        if name not in known:
            at.fault(unknown(noun, name, known))
        return name in known

    if claims.series:
        is_among("integer column", claims.series, integers, place / "series")
    for name in claims.nouns:
        is_among("table or integer column", name, [*config.tables, *integers], place / "nouns" / name)
    inflow = {column: {value: [""]} for column, value in claims.inflow.items()}
    for section, columns in (("inflow", inflow), ("groups", claims.groups), ("states", claims.states)):
        for column, words in columns.items():
            for value in words if is_among("choice column or flag", column, values, place / section / column) else ():
                is_among(column, value, values[column], place / section / column / value)
