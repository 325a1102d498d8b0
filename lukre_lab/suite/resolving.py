"""This module turns a written case into a `Case`.

It checks rows against the tables, and follows refs from turn to turn.
"""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, TypeVar

from pydantic import ValidationError

from lukre_lab.common.amounts import AmountError, parse_amount
from lukre_lab.suite.attachments import Finder
from lukre_lab.suite.case import (
    REF,
    REF_CELL,
    SYNTHETIC,
    TENANT,
    Case,
    Cell,
    Expectation,
    ExpectedCall,
    ExpectedReply,
    ExpectedRow,
    ExpectedTools,
    GivenRow,
    Matcher,
    Reference,
    ReferenceCall,
    Turn,
)
from lukre_lab.suite.cells import as_json, checked_cell, looks_like_date, parse_date
from lukre_lab.suite.config import Config
from lukre_lab.suite.conversation import Conversation
from lukre_lab.suite.inference import tenant_key
from lukre_lab.suite.problems import Place, keys_of, unknown
from lukre_lab.suite.scalars import typed
from lukre_lab.suite.written import (
    OneOfTools,
    WrittenCall,
    WrittenCase,
    WrittenCell,
    WrittenExpect,
    WrittenGiven,
    WrittenMatcher,
    WrittenReference,
    WrittenReply,
    WrittenRoute,
    WrittenRow,
    WrittenTools,
    WrittenTurn,
)

Given = dict[str, list[GivenRow]]
T = TypeVar("T")
RESTRAINT = "restraint"
_ROUTE_KEYS = tuple(WrittenRoute.model_fields)


def known_tables(tables: Mapping[str, T], config: Config, place: Place) -> Iterator[tuple[str, T]]:
    for table, content in tables.items():
        if table in config.tables:
            yield table, content
        else:
            (place / table).report(unknown("table", table, config.tables))


def given_rows(written: WrittenGiven, config: Config, place: Place) -> Given:
    given: Given = {}
    for table, rows in known_tables(written, config, place):
        given[table] = []
        for index, row in enumerate(rows):
            defaults = {} if row.get(REF) == TENANT and config.tables[table].personal else config.tables[table].defaults
            cells = _known_cells({**defaults, **row}, table, config, place / table / index)
            given[table].append(
                {column: _given_cell(cell, kind, config, column, at) for column, cell, kind, at in cells}
            )
    return given


def _given_cell(cell: object, kind: str, config: Config, name: str, place: Place) -> str | None:
    if cell is None or isinstance(cell, str):
        return None if cell is None else str(checked_cell(cell, kind, config, name, place))
    if kind != "json":
        place.report(f"{name} must be text; put it in quotes")
    return as_json(cell)


def expected_rows(written: dict[str, list[WrittenRow]], config: Config, place: Place) -> dict[str, list[ExpectedRow]]:
    return {
        table: [
            {
                column: expected_cell(cell, kind, config, column, at)
                for column, cell, kind, at in _known_cells(row, table, config, place / table / index)
                if _is_graded(column, cell, table, config, at)
            }
            for index, row in enumerate(rows)
        ]
        for table, rows in known_tables(written, config, place)
    }


def _is_graded(column: str, cell: object, table: str, config: Config, place: Place) -> bool:
    """A row of another tenant's is not among a trial's rows, so the tenant's column needs no check."""
    if column == config.database.tenant_column and column != config.tables[table].key:
        if cell != f"{{ref:{TENANT}}}":
            place.report(
                f'{column} can only be "{{ref:{TENANT}}}": a write to another {config.tenant_noun} is never right'
            )
        return False
    if column in config.tables[table].ignored:
        place.report(
            f"{column} is bookkeeping, which is not graded; to grade it, list it under [tables.{table}] columns"
        )
    return True


def expected_cell(cell: WrittenCell, kind: str, config: Config, name: str, place: Place) -> Cell:
    if cell is None:
        return None
    if isinstance(cell, str):
        return str(checked_cell(cell, kind, config, name, place))
    if isinstance(cell, dict) or (isinstance(cell, list) and kind == "json"):
        if kind != "json":
            place.report(f"{name}: {unknown('key', next(iter(cell), ''), WrittenMatcher.model_fields)}")
        return Matcher(holds=as_json(cell))
    if isinstance(cell, list):
        if not (options := cell) or not all(isinstance(option, str | None) for option in cell):
            place.report(f"{name} needs a value" if not cell else f"each entry of {name} must be text")
            return None
    elif cell.holds is not None:
        return Matcher(holds=as_json(cell.holds))
    elif cell.one_of:
        options = cell.one_of
    else:
        return Matcher(any=True) if cell.any else Matcher(contains=cell.contains)
    return Matcher(one_of=[None if o is None else checked_cell(o, kind, config, name, place) for o in options])


def _known_cells(row: Mapping[str, T], table: str, config: Config, place: Place) -> Iterator[tuple[str, T, str, Place]]:
    columns = config.tables[table].columns
    for column, cell in row.items():
        if column in columns:
            yield column, cell, columns[column], place / column
        elif column == config.database.tenant_column and REF_CELL.fullmatch(str(cell)):
            yield column, cell, "id", place / column
        elif column != REF:
            (place / column).report(unknown(f"{table} column", column, [*columns, REF]))
        elif cell and isinstance(cell, str):
            yield column, cell, "text", place / column
        else:
            (place / column).report("ref must be a name")


@dataclass
class Refs:
    """These are the rows that expectations can name at one point of a case."""

    tables: dict[str, str] = field(default_factory=dict)  # every ref so far -> its table
    absent: dict[str, str] = field(default_factory=dict)  # ref -> why it cannot be named now

    def define(self, table: str, ref: Cell, place: Place) -> None:
        if isinstance(ref, str):
            if ref in self.tables:
                place.report(f"duplicate ref {ref!r}; a ref names one row of a case")
            self.tables.setdefault(ref, table)

    def check_cells(self, cells: Mapping[str, Cell], place: Place) -> None:
        for column, cell in cells.items():
            for option in cell.one_of or () if isinstance(cell, Matcher) else [cell]:
                named = REF_CELL.fullmatch(option or "") if column != REF else None
                if named and named[1] not in self.tables and named[1] != TENANT:
                    (place / column).report(unknown("ref", named[1], [*self.tables, TENANT]))

    def check_turn(self, routes: list[tuple[Expectation, Mapping[str, Place]]]) -> None:
        """Each route comes with the places of its keys."""
        created = [self._check_route(route, places) for route, places in routes]
        for made in created:
            self.tables |= made
            for ref in made:
                if not all(ref in other for other in created):
                    self.absent[ref] = "is created by only some routes of an earlier turn"
        deleted = [{ref for refs in route.deleted.values() for ref in refs} for route, _ in routes]
        self.absent |= dict.fromkeys(set.intersection(*deleted), "was deleted in an earlier turn")

    def _check_route(self, route: Expectation, places: Mapping[str, Place]) -> dict[str, str]:
        changed: set[str] = set()
        for table, rows in route.updated.items():
            for index, row in enumerate(rows):
                at = places["updated"] / table / index
                if isinstance(ref := row.get(REF), str):
                    self._use(table, ref, changed, at / REF)
                else:
                    at.report("an updated row needs a ref, which names the row that changes")
        for table, refs in route.deleted.items():
            for index, ref in enumerate(refs):
                self._use(table, ref, changed, places["deleted"] / table / index)
        after = Refs(dict(self.tables))
        for table, rows in route.created.items():
            for index, row in enumerate(rows):
                after.define(table, row.get(REF), places["created"] / table / index / REF)
        for key, tables in (("created", route.created), ("updated", route.updated)):
            for table, rows in tables.items():
                for index, row in enumerate(rows):
                    after.check_cells(row, places[key] / table / index)
        for index, call in enumerate(route.tools.called):
            after.check_cells(call.arguments, places["tools"] / index)
        return {ref: table for ref, table in after.tables.items() if ref not in self.tables}

    def _use(self, table: str, ref: str, changed: set[str], place: Place) -> None:
        if ref not in self.tables:
            place.report(unknown("ref", ref, [name for name, its in self.tables.items() if its == table]))
        elif self.tables[ref] != table:
            place.report(f"ref {ref!r} is a row of {self.tables[ref]}, not of {table}")
        elif ref in self.absent:
            place.report(f"ref {ref!r} {self.absent[ref]}")
        elif ref in changed:
            place.report(f"ref {ref!r} is changed twice in this turn")
        changed.add(ref)


def resolve_case(
    data: object,
    config: Config,
    place: Place,
    *,
    journey: str,
    default_id: str | None,
    fixtures: Mapping[str, Given] | None,
    attachments: Finder,
) -> Case | None:
    """The result stands only if no problem was reported. `fixtures` is None when their file has problems."""
    written, whole = _validated(data, place)
    if written is None:
        return None
    if not (written.id or default_id) and whole:
        place.report("id is missing; only a file with one case lends it its name")
    today = config.today
    if written.today is not None:
        try:
            today = parse_date(written.today, config.locale)
        except ValueError as error:
            (place / "today").report(f"today: {error}")
    members = written.members or config.members
    if len(set(members)) < len(members):
        (place / "members").report("members: two have the same name")

    refs = Refs()
    given = _given(written, config, place, fixtures, refs)
    # If a part of the case could not be read, checks of the whole would only repeat that problem.
    whole = whole and all(name in (fixtures or ()) for name in written.fixtures)
    # Only a case's own date holds the clock back, since the first turn may set it in place of lab.toml's.
    start = today if written.today or not written.turns[0].today else None
    conversation, turns = Conversation(members, start, config.locale, attachments, whole=whole), []
    for index, turn in enumerate(written.turns):
        at = place / "turns" / index
        routes = _routes(turn.expect or WrittenExpect(), config, at / "expect")
        if whole:
            refs.check_turn(routes)
            _check_questions_can_be_answered(turn, routes)
        for number, answer in enumerate(turn.answers if written.chat != "group" else ()):
            if answer.member in members and answer.member != (turn.member or members[0]):
                (at / "answers" / number / "from").report(f"{answer.member} sees the question only with `chat: group`")
        turns.append(
            Turn(
                **conversation.turn(turn, at),
                routes=[route for route, _ in routes],
                reference=_reference(turn.reference) if turn.reference else None,
                wrong={name: _reference(steps) for name, steps in turn.wrong.items()},
            )
        )
    if whole and written.status != "draft" and RESTRAINT not in written.tags and not _checks_something(written):
        place.report(
            "an agent that does nothing would pass this case: expect a tool, a change, reply.numbers or "
            f"reply.contains_any, or tag it `{RESTRAINT}` if doing nothing is right"
        )
    return Case(
        id=written.id or default_id or "",
        journey=journey,
        tags=written.tags,
        note=written.note or "",
        rubric=(written.rubric or "").strip(),
        status=written.status,
        source=written.source or SYNTHETIC,
        declared_synthetic=written.source == SYNTHETIC,
        fictional=written.fictional,
        today=today,
        members=members,
        given=given,
        chat=written.chat,
        history=conversation.history(written, place / "history"),
        turns=turns,
    )


def _validated(data: Any, place: Place) -> tuple[WrittenCase | None, bool]:
    """The case, and whether that is all of it: unknown keys are dropped so that the rest gets checked."""
    if not isinstance(data, dict):
        place.report("a case must be a mapping with `turns`")
        return None, False
    try:
        return WrittenCase.model_validate(data), True
    except ValidationError as error:
        place.invalid(WrittenCase, error)
        unknown_keys = [keys_of(detail) for detail in error.errors() if detail["type"] == "extra_forbidden"]
    data = deepcopy(data)
    try:
        for *way, key in unknown_keys:
            holder = data
            for step in way:
                holder = holder[step]
            holder.pop(key, None)
        return WrittenCase.model_validate(data), False
    except (ValidationError, KeyError):
        return None, False


def _given(
    written: WrittenCase, config: Config, place: Place, fixtures: Mapping[str, Given] | None, refs: Refs
) -> Given:
    given: Given = {}
    own: Given = {}
    for index, name in enumerate(written.fixtures if fixtures is not None else ()):
        at = place / "fixtures" / index
        if fixtures is None or name not in fixtures:
            at.report(unknown("fixture", name, fixtures or ()))
        elif name in written.fixtures[:index]:
            at.report(f"fixture {name!r} is listed twice")
        else:
            for table, rows in fixtures[name].items():
                given.setdefault(table, []).extend(rows)
                for row in rows:
                    refs.define(table, row.get(REF), at)
    for table, rows in given_rows(written.given, config, place / "given").items():
        given.setdefault(table, []).extend(rows)
        for index, row in enumerate(rows):
            refs.define(table, row.get(REF), place / "given" / table / index / REF)
        own[table] = rows
    for table, rows in given.items():
        shared = len(rows) - len(own.get(table, ()))
        for index, row in enumerate(rows):
            if "{ref:" in "".join(filter(None, row.values())):
                refs.check_cells(
                    row, place / "fixtures" if index < shared else place / "given" / table / (index - shared)
                )
    if config.catalog and (tenant := tenant_key(config, config.catalog)):
        refs.tables.setdefault(
            TENANT, next((t for t in config.tables if t.removeprefix("public.") == tenant[0]), tenant[0])
        )
    return given


def _inherited(expect: WrittenExpect) -> list[tuple[WrittenRoute, set[str]]]:
    """Each route in full, with the keys that it sets itself."""
    if not expect.either:
        return [(expect, set())]
    return [
        (
            expect.model_copy(update={key: getattr(own, key) for key in own.model_fields_set}),
            own.model_fields_set,
        )
        for own in expect.either
    ]


def _routes(expect: WrittenExpect, config: Config, place: Place) -> list[tuple[Expectation, Mapping[str, Place]]]:
    routes: list[tuple[Expectation, Mapping[str, Place]]] = []
    for index, (route, own) in enumerate(_inherited(expect)):
        at = {key: (place / "either" / index if key in own else place) / key for key in _ROUTE_KEYS}
        for table, rows in route.updated.items():
            for number, row in enumerate(rows):
                if row.keys() == {REF}:
                    (at["updated"] / table / number).report("an updated row needs the columns that change")
        expectation = Expectation(
            tools=_tools(route.tools, config, at["tools"]),
            created=expected_rows(route.created, config, at["created"]),
            updated=expected_rows(route.updated, config, at["updated"]),
            deleted=dict(known_tables(route.deleted, config, at["deleted"])),
            reply=_reply(route.reply, config, at["reply"]) if route.reply else ExpectedReply(),
            asks=route.asks,
        )
        routes.append((expectation, at))
    return routes


def _check_questions_can_be_answered(turn: WrittenTurn, routes: list[tuple[Expectation, Mapping[str, Place]]]) -> None:
    for route, places in routes:
        if route.asks and (route.created or route.updated or route.deleted) and not (turn.answers or turn.goal):
            places["asks"].report("the agent must ask before it writes, but the turn has no `answers` to give it")


def _checks_something(case: WrittenCase) -> bool:
    def demands(route: WrittenRoute) -> bool:
        calls = route.tools if isinstance(route.tools, list) else route.tools.called
        changes = [*route.created.values(), *route.updated.values(), *route.deleted.values()]
        reply = route.reply or WrittenReply()
        words = (reply.numbers, reply.contains_any, reply.contains_all, reply.matches)
        return bool(calls or route.asks or any(changes) or any(words))

    return any(turn.expect and all(demands(route) for route, _ in _inherited(turn.expect)) for turn in case.turns)


def _tools(tools: list[WrittenCall] | WrittenTools, config: Config, place: Place) -> ExpectedTools:
    if isinstance(tools, list):
        return ExpectedTools(called=[_call(call, config, place / index) for index, call in enumerate(tools)])
    called = [_call(call, config, place / "called" / index) for index, call in enumerate(tools.called)]
    for call in called:
        if set(call.names) <= set(tools.forbidden):
            (place / "forbidden").report(f"{call.names[0]} is both expected and forbidden")
    if tools.max_calls is not None and tools.max_calls < len(called):
        (place / "max_calls").report(f"max_calls is below the {len(called)} expected")
    return ExpectedTools(called=called, ordered=tools.ordered, forbidden=tools.forbidden, max_calls=tools.max_calls)


def _call(call: WrittenCall, config: Config, place: Place) -> ExpectedCall:
    if isinstance(call, str):
        return ExpectedCall(names=[call])
    if isinstance(call, OneOfTools):
        names, arguments, place = call.one_of, call.arguments, place / "arguments"
    else:
        [(tool, written)] = call.items()
        names, arguments, place = [tool], written or {}, place / tool
    return ExpectedCall(
        names=names,
        arguments={
            name: expected_cell(cell, _argument_kind(name, cell, config), config, name, place / name)
            for name, cell in arguments.items()
        },
    )


def _argument_kind(name: str, cell: object, config: Config) -> str:
    """An argument that is named after a column is read like that column."""
    if isinstance(cell, dict):
        return "json"
    # Only lab.toml's own columns count, so that a case reads the same whether or not the catalog has been read.
    kinds = {t.columns[name] for t in config.tables.values() if name in t.columns and name not in t.inferred}
    if len(kinds) == 1:
        return kinds.pop()
    return "date" if isinstance(cell, str) and looks_like_date(cell) else "text"


def _reply(reply: WrittenReply, config: Config, place: Place) -> ExpectedReply:
    numbers: list[Decimal] = []
    for index, text in enumerate(reply.numbers):
        try:
            numbers.append(parse_amount(text))
        except AmountError as error:
            (place / "numbers" / index).report(f"numbers: {error}")
    allow = {
        name: checked_cell(text, "date" if looks_like_date(text) else "amount", config, name, place / "allow" / name)
        for name, text in reply.allow.items()
    }
    words = {"contains_any": reply.contains_any, "contains_all": reply.contains_all, "excludes": reply.excludes}
    patterns = [reply.matches] if isinstance(reply.matches, str) else reply.matches
    return ExpectedReply.model_validate({"numbers": numbers, "allow": allow, "matches": patterns, **words})


def _argument(value: Any) -> Any:
    """A scalar stays text until the tool's schema gives its type. Inside a mapping, only the YAML may tell it."""
    return str(value) if isinstance(value, str) else typed(value, decimals=False)


def _reference(steps: WrittenReference | list[WrittenReference]) -> Reference:
    *before, reference = steps if isinstance(steps, list) else [steps]
    calls = [
        ReferenceCall(name=name, arguments={key: _argument(value) for key, value in (arguments or {}).items()})
        for call in reference.calls
        for name, arguments in ([(call, None)] if isinstance(call, str) else call.items())
    ]
    return Reference(calls=calls, reply=reference.reply, before=list(map(_reference, before)))
