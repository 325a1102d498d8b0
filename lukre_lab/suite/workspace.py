"""A workspace is the folder that holds `lab.toml`. This module reads and checks that file."""

import os
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal, InvalidOperation
from functools import reduce
from operator import truediv
from pathlib import Path
from typing import Any, get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import ValidationError

from lukre_lab.errors import InputError
from lukre_lab.suite.bundled import bundled_root
from lukre_lab.suite.case import REF
from lukre_lab.suite.catalog import Catalog, schema_of
from lukre_lab.suite.cells import checked_cell
from lukre_lab.suite.config import FROM_THE_CATALOG, ColumnKind, Config, Database, Service, Table
from lukre_lab.suite.files import (
    CONFIG_FILE,
    MAX_SETTINGS_BYTES,
    TextFileError,
    environment_at,
    read_text,
)
from lukre_lab.suite.inference import knowing
from lukre_lab.suite.problems import MAX_DEPTH, TOO_DEEP, Keys, Place, Problems, pasting_slip, unknown
from lukre_lab.suite.scalars import with_text_scalars

_KEY_PART = r"""[\w-]+|"[^"]*"|'[^']*'"""
_DOTTED_KEY = rf"(?:{_KEY_PART})(?:\s*\.\s*(?:{_KEY_PART}))*"
# tomllib's time and memory grow with the square of a dotted key's length.
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+(?>{_KEY_PART})[ \t]*+){{{MAX_DEPTH}}}")
_HEADER_OR_KEY = re.compile(rf"\s*(?:\[\s*(?P<header>{_DOTTED_KEY})\s*\]\s*(?:#|$)|(?P<key>{_DOTTED_KEY})\s*=)")
FLAG = ["true", "false"]


@dataclass(frozen=True)
class Workspace:
    """A workspace is a folder with a `lab.toml`, a profile and cases."""

    root: Path
    config: Config
    start: Path  # where the user is: relative paths begin here, and `.env` is looked for from here
    is_bundled: bool = False  # the example that comes with the lab, which is never written to
    written: Config | None = None  # `config` before the catalog completed it
    lines: Mapping[Keys, int] = field(default_factory=dict)  # where each key of lab.toml is written

    @property
    def needs_catalog(self) -> bool:
        """Tells whether lab.toml itself names columns that only the database can explain."""
        if self.config.catalog is not None or not self.config.uses_database:
            return False
        problems = Problems()
        _checked_against_columns(self.config, _top(problems, self.lines))
        return bool(problems.found) or not all(table.columns for table in self.config.tables.values())

    def knowing(self, catalog: Catalog) -> "Workspace":
        """Completes the tables from the catalog, and checks lab.toml against it."""
        written, problems = self.written or self.config, Problems()
        top = _top(problems, self.lines)
        _check_against_catalog(written, catalog, top)
        problems.raise_if_any()
        config = _checked_against_columns(knowing(written, catalog), top)
        problems.raise_if_any()
        return replace(self, config=config, written=written)

    @property
    def reports(self) -> Path:
        return (self.start if self.is_bundled else self.root) / "reports"

    @property
    def environment(self) -> dict[str, str]:
        return environment_at(self.start)

    def portable(self, path: str | os.PathLike[str]) -> Path:
        """Returns a path as the user typed it, made relative to the workspace if it lies inside."""
        whole = (self.start / path).resolve()
        return whole.relative_to(self.root) if whole.is_relative_to(self.root) else whole


def bundled_workspace(start: Path) -> Workspace:
    return replace(load_workspace(bundled_root(), start), is_bundled=True)


def load_workspace(root: Path, start: Path | None = None) -> Workspace:
    try:
        text = read_text(root / CONFIG_FILE, MAX_SETTINGS_BYTES)
    except TextFileError as error:
        raise InputError(f"{root / CONFIG_FILE}: {error}") from error
    data = _parse(text)
    problems, lines = Problems(), _key_lines(text)

    top = _top(problems, lines)
    _check_depth(data, top)
    _check_only_own_keys(data, top)
    problems.raise_if_any()
    try:
        config = Config.model_validate(_with_text_cells(data))
    except ValidationError as error:
        top.invalid(Config, error)
    else:
        config = _cross_checked(config, top)
    problems.raise_if_any()
    return Workspace(root.resolve(), config, start or root.resolve(), lines=lines)


def _top(problems: Problems, lines: Mapping[Keys, int]) -> Place:
    def report(keys: Keys, cause: str) -> None:
        around = (keys[:length] for length in range(len(keys), 0, -1))
        problems.add(CONFIG_FILE, next((lines[key] for key in around if key in lines), 1), cause)

    return Place(report)


def _check_only_own_keys(data: dict[str, Any], top: Place) -> None:
    tables = data["tables"] if isinstance(data.get("tables"), dict) else {}
    named = [(top, "catalog", data)]
    named += [(top / "tables" / name, key, table) for name, table in tables.items() for key in FROM_THE_CATALOG]
    for place, key, section in named:
        if isinstance(section, dict) and key in section:
            (place / key).report(f"unknown key {key!r}; the lab reads that from the database")


def _parse(text: str) -> dict[str, Any]:
    if deep := _DEEP_KEY.search(text):
        number = text.count("\n", 0, deep.start()) + 1
        raise InputError(f"{CONFIG_FILE}:{number}: {TOO_DEEP}")
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except RecursionError:
        raise InputError(f"{CONFIG_FILE}: {TOO_DEEP}") from None
    except InvalidOperation:
        raise InputError(f"{CONFIG_FILE}: holds a number whose exponent is too large") from None
    except ValueError as error:
        position = re.search(r"\(at line (\d+)", str(error))
        line = int(position[1]) if position else text.rstrip().count("\n") + 1
        cause = pasting_slip(text.split("\n")[line - 1]) or str(error).split(" (at ")[0]
        raise InputError(f"{CONFIG_FILE}:{line}: not valid TOML: {cause}") from error


def _check_depth(value: object, place: Place, depth: int = 1) -> None:
    if isinstance(value, dict | list) and depth > MAX_DEPTH:
        place.report(TOO_DEEP)
    elif isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            _check_depth(part, place / key, depth + 1)


def _with_text_cells(data: dict[str, Any]) -> dict[str, Any]:
    """A cell may be typed without quotes: `amount = 73.19`."""
    tables = data.get("tables")
    for table in tables.values() if isinstance(tables, dict) else ():
        for row in ("defaults", "sample"):
            if isinstance(table, dict) and row in table:
                table[row] = with_text_scalars(table[row])
    return data


def _key_lines(text: str) -> dict[Keys, int]:
    """Where each key is first written; tomllib does not keep it."""
    lines: dict[Keys, int] = {}
    table: Keys = ()
    for number, line in enumerate(text.split("\n"), 1):
        if match := _HEADER_OR_KEY.match(line):
            keys: Keys = tuple(part.strip("\"'") for part in re.findall(_KEY_PART, match["header"] or match["key"]))
            if match["header"]:
                table = keys
            else:
                keys = table + keys
            for length in range(1, len(keys) + 1):
                lines.setdefault(keys[:length], number)
    return lines


def _cross_checked(config: Config, top: Place) -> Config:
    """Checks one part against another, and makes the tables' own cells canonical."""
    if len(set(config.members)) < len(config.members):
        (top / "members").report("members: two have the same name")
    for name in config.choices:
        if name in get_args(ColumnKind):
            (top / "choices" / name).report(f"{name!r} is a built-in column kind; name these choices otherwise")
    if config.database.tenant_column and not config.database.create_tenant:
        (top / "database").report("create_tenant is missing: SQL that makes a tenant and returns its id")
    _check_servers(config, top)
    if (config.tables or config.database != Database()) and config.servers and not config.uses_database:
        advice = "neither `start` nor `env` passes the service the lab's database: use {admin_database_url}"
        (top / "service" if config.service else top / "services" / next(iter(config.services))).report(advice)
    for zone, place in ((config.time_zone, top), (config.promote.time_zone, top / "promote")):
        if zone and not is_time_zone(zone):
            (place / "time_zone").report(f"time_zone: {zone!r} is not a time zone, such as Europe/Lisbon")
    for name, table in config.tables.items():
        _check_kinds(table, config, top / "tables" / name / "columns")

    def unless_the_catalog_may_know(keys: Keys, cause: str) -> None:
        if not (config.uses_database and re.match(r"unknown [\w ]*column", cause)):
            reduce(truediv, keys, top).report(cause)

    return _checked_against_columns(config, Place(unless_the_catalog_may_know))


def is_time_zone(name: str) -> bool:
    try:
        return bool(ZoneInfo(name))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return False


def _check_servers(config: Config, top: Place) -> None:
    if not config.servers:
        top.report("service is missing: describe each MCP server under [service] or [services.NAME]")
    if config.service and not config.service.name:
        (top / "service").report("name is missing")
    if config.service and config.service.name in config.services:
        (top / "services" / config.service.name).report(f"[service] has the name {config.service.name!r} too")
    for name, server in config.servers.items():
        place = top / "service" if server is config.service else top / "services" / name
        if server.start and server.command:
            (place / "command").report("give `start` for a server over HTTP, or `command` for one over stdio; not both")
        elif not (server.start or server.command):
            place.report(f"start is missing: give the command that serves {name} over HTTP, or `command` for stdio")
        if server.name not in ("", name):
            (place / "name").report(f"this server is already named {name!r} by its heading")
        _check_database_is_the_labs(server, place)


def _checked_against_columns(config: Config, top: Place) -> Config:
    check_claims(config, top / "claims")
    _check_summed_values(config, top / "promote" / "totals")
    tables = {name: _checked_table(table, config, top / "tables" / name) for name, table in config.tables.items()}
    return config.model_copy(update={"tables": tables})


def _check_summed_values(config: Config, place: Place) -> None:
    """A misspelt value would match no row, and a scan would take a true total for a false one."""
    for tool, totals in config.promote.totals.items():
        kinds = config.tables[totals.table].columns if totals.table in config.tables else {}
        for column, text in (cell for cells in totals.sums.values() for cell in cells.items()):
            if kinds.get(column) in config.choices:
                checked_cell(text, kinds[column], config, column, place / tool / "sums")


def _check_against_catalog(config: Config, catalog: Catalog, top: Place) -> None:
    column = config.database.tenant_column
    if column and not any(column in schema.columns for schema in catalog.values()):
        known = {name for schema in catalog.values() for name in schema.columns}
        (top / "database" / "tenant_column").report(f"tenant_column: {unknown('column', column, sorted(known))}")
    for name, table in config.tables.items():
        place = top / "tables" / name
        if not (schema := schema_of(catalog, name)):
            place.report(f"the service's database has no such table: {unknown('table', name, catalog)}")
            continue
        named = [("columns", each) for each in table.columns] + [("key", table.key)] * ("key" in table.model_fields_set)
        for key, lacking in (each for each in named if each[1] not in schema.columns):
            (place / key / lacking).report(f"{name} has no such column: {unknown('column', lacking, schema.columns)}")


def _check_database_is_the_labs(service: Service, place: Place) -> None:
    """Trials write, so the service must never be pointed at a database that the lab did not create."""
    texts = {("start",): " ".join(service.start), ("migrate",): " ".join(service.migrate)}
    texts["command",] = " ".join(service.command)
    for keys, text in (*texts.items(), *((("env", name), text) for name, text in service.env.items())):
        if re.search(r"postgres(ql)?(\+\w+)?://", text) and "{database_port}" not in text:
            reduce(truediv, keys, place).report("this names a database of its own; write {database_url} for the lab's")


def _check_kinds(table: Table, config: Config, place: Place) -> None:
    kinds = [*get_args(ColumnKind), *config.choices]
    for column, kind in table.columns.items():
        if kind not in kinds:
            (place / column).report(f"{column}: {unknown('column kind', kind, kinds)}")
        if column in (REF, config.database.tenant_column):
            (place / column).report(f"the lab sets {column!r} itself, so cases cannot name it")


def _checked_table(table: Table, config: Config, place: Place) -> Table:
    kinds = [*get_args(ColumnKind), *config.choices]
    rows = {"defaults": dict(table.defaults), "sample": dict(table.sample)}
    for name, row in rows.items():
        for column, text in row.items():
            at = place / name / column
            if column not in table.columns:
                at.report(unknown("column", column, table.columns))
            elif table.columns[column] in kinds:
                row[column] = checked_cell(text, table.columns[column], config, column, at)
    return table.model_copy(update=rows)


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
            at.report(unknown(noun, name, known))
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
