"""A library's agent: a server over stdio, shared books, composite keys, arrays, a log and a table with no key."""

import json
import sys

import pytest

from tests.support.lab import Lab, faults
from tests.support.scripted_model import Call, scripted_model

SCHEMA = """
create table readers (id serial primary key, phone text unique, genres text[] not null default '{}');
create table books (id serial primary key, isbn text unique, title text, copies int, weight_kg numeric(5, 3));
insert into books (isbn, title, copies) values ('111', 'Dune', 5);
create table loans (
    reader_id int references readers, isbn text references books (isbn), number int, due date,
    primary key (reader_id, isbn, number),
    state varchar(9) not null default 'out' check (state in ('out', 'back')));
create table lists (id bigint generated always as identity primary key, reader_id int references readers, name text);
create table list_books (list_id bigint references lists, book_id int references books);
create table audit_log (what text);
"""
SERVER = """
import os, sys, psycopg
from mcp.server.mcpserver import MCPServer
def run(*statements, **values):
    with psycopg.connect(os.environ["DB"]) as database:
        for statement in statements:
            database.execute(statement, values or None)
ME = "(select id from readers where phone = %(phone)s)"
server = MCPServer("library")
@server.tool()
def borrow(phone: str, isbn: str) -> str:
    run(f"insert into loans values ({ME}, %(isbn)s, 1, '2026-07-01')", "insert into audit_log values (%(isbn)s)",
        "update books set copies = copies - 1 where isbn = %(isbn)s", phone=phone, isbn=isbn)
    return "ok"
@server.tool()
def give_back(phone: str) -> str:
    run(f"update loans set state = 'back' where reader_id = {ME}", phone=phone)
    return "ok"
@server.tool()
def make_list(phone: str, name: str) -> str:
    run(f"insert into lists (reader_id, name) values ({ME}, %(name)s)",
        "insert into list_books select max(id), 1 from lists", phone=phone, name=name)
    return "ok"
@server.tool()
def set_genres(phone: str, genres: list[str]) -> str:
    run("update readers set genres = %(genres)s where phone = %(phone)s", phone=phone, genres=genres)
    return "ok"
print("starting", flush=True)
run(open("schema.sql").read()) if sys.argv[1:] else server.run()
"""
SETTINGS = """
locale = "en-US"
today = 2026-06-10
[services.library]
migrate = ["{python}", "server.py", "migrate"]
command = ["{python}", "server.py"]
env = { DB = "{admin_database_url}" }
caller = { phone = "{sender}" }
[database]
tenant_column = "reader_id"
create_tenant = "insert into readers (phone) values (%(sender)s) returning id"
"""
CASES = """
- id: borrow
  given: {books: [{ref: dune, isbn: "111", copies: 2, weight_kg: 1.500}]}
  turns:
    - say: lend me Dune
      expect:
        created: {loans: [{reader_id: "{ref:tenant}", isbn: "{ref:dune}", state: out, due: 2026-07-01}]}
        updated: {books: [{ref: dune, copies: 1}]}
      reference: {calls: [borrow: {isbn: "111"}], reply: Enjoy Dune!}
- id: give-back
  given:
    loans: [{ref: loan, isbn: "{ref:emma}", number: 1}]
    books: [{ref: emma, isbn: "222", title: Emma}]
  turns:
    - say: I brought it back
      expect: {updated: {loans: [{ref: loan, state: back}]}}
      reference: {calls: [give_back], reply: Thanks!}
- id: make-a-list
  turns:
    - say: make a list called Summer
      expect: {created: {list_books: [{list_id: "{ref:new}", book_id: 1}], lists: [{ref: new, name: Summer}]}}
      reference: {calls: [make_list: {name: Summer}], reply: Done.}
- id: genres
  given: {readers: [{ref: tenant, genres: [crime]}]}
  rubric: It thanks the reader.
  turns:
    - say: I like poetry too
      expect:
        updated: {readers: [{ref: tenant, genres: [crime, poetry]}]}
        reply: {matches: '^Not', contains_all: [ed]}
      reference: {calls: [set_genres: {genres: [crime, poetry]}], reply: Noted.}
"""
CLOCK = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("clock")
@server.tool()
def borrow() -> str:
    return "It is noon."
server.run()
"""


@pytest.fixture
def lab(tmp_path):
    lab = Lab(tmp_path, parts=())
    profile = "mcp_servers: {library: {command: library}}\nplatform_toolsets: {whatsapp: [library, clock]}\n"
    files = {
        "schema.sql": SCHEMA,
        "server.py": SERVER,
        "clock.py": CLOCK,
        "lab.toml": SETTINGS,
        "cases/all.yaml": CASES,
    }
    for name, text in (files | {"profile/SOUL.md": "You lend books.", "profile/config.yaml": profile}).items():
        (lab.root / name).parent.mkdir(exist_ok=True)
        (lab.root / name).write_text(text)
    return lab


def test_its_cases_are_sound_and_the_log_is_named(lab):
    result = json.loads(lab("check", "--json").out)
    assert (result["problems"], result["references_passed"], result["ungraded_writes"]) == ([], 4, ["audit_log"])


def test_a_table_that_is_not_listed_is_graded_and_a_cases_rubric_is_judged(lab):
    with (lab.root / "lab.toml").open("a") as settings:
        settings.write(f'[tables.loans]\n[services.clock]\ncommand = ["{sys.executable}", "clock.py"]\n')

    def model(asked):
        if asked.body["model"] == "judge":
            return json.dumps({"reason": asked.body["messages"][0]["content"].split("\n\n")[1], "verdict": "fail"})
        steps = [
            Call("borrow", {}, "clock"),
            Call("give_back", {}, "library"),
            Call("make_list", {"name": "X"}, "library"),
        ]
        return [*steps, "Noted."][len(asked.results)]

    with scripted_model(model) as provider:
        done = lab.run(provider, "-k", "give-back", "-k", "genres", "--judge-model", "judge")
    trials = lab.by_case()
    assert "stored a row in lists that was not expected" in faults(trials["give-back"])["records"]
    assert trials["give-back"]["transcript"]["turns"][0]["tool_calls"][0]["server"] == "clock"
    assert [(o["judge"], o["reason"]) for t in trials.values() for o in t.get("opinions", ())] == [
        ("case rubric", "It thanks the reader.")
    ]
    assert (done.code, "did not give" in done.out) == (0, False)
    lab("grade", "out")
    assert {name: faults(trial) for name, trial in lab.by_case().items()} == {n: faults(t) for n, t in trials.items()}


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        (
            "cases/all.yaml",
            "state: back",
            "state: bak",
            "all.yaml:16: state: unknown choice 'bak'; did you mean 'back'",
        ),
        ("cases/all.yaml", '"{ref:emma}"', '"{ref:ema}"', "all.yaml:12: unknown ref 'ema'"),
        ("cases/all.yaml", "'^Not'", "'(Not'", "all.yaml:30: matches: not a regular expression"),
        ("lab.toml", "[database]", "[tables.lons]\n[database]", "lab.toml:9: the service's database has no such table"),
        ("lab.toml", "(phone)", "(fone)", 'database.create_tenant failed: column "fone"'),
        ("lab.toml", '["{python}", "server.py"]', '["no-such-server"]', "no-such-server: No such file"),
        (
            "cases/sheet.xlsx",
            "",
            "",
            "cases/sheet.xlsx: a spreadsheet is not run. Turn it into cases with `lab import`",
        ),
    ],
)
def test_a_slip_is_named(lab, file, old, new, words):
    (lab.root / file).touch()
    lab.edit(file, old, new)
    done = lab("check")
    assert (done.code, words in " ".join(done.err.split())) == (2, True), done.err


CLINIC = """
create table vets (id serial primary key, name text, "startsAt" time, "endsAt" time);
insert into vets values (1, 'Dr. Patel', '08:00', '14:00'), (2, 'Dr. Kim', '12:00', '18:00');
create table pets (id serial primary key, reader_id int references readers, name text, "deletedAt" timestamptz);
create table visits (
    id serial primary key, pet int references pets, vet int references vets, starts timestamptz, unique (vet, starts),
    state text default 'booked' check (state in ('booked', 'cancelled')), notes jsonb default '{"a": 1, "b": 1}');
create table "AuditLog" (what text);
"""
ANY_SQL = """
@server.tool()
def do(phone: str, sql: str) -> str:
    run(sql.replace("MINE", f"(select id from pets where reader_id = {ME})"), phone=phone)
    run('insert into "AuditLog" values (null)')
    return "ok, 2026-06-12T20:00:00+00:00"
print("starting"
"""
REMOVE = 'update pets set "deletedAt" = now() where id = MINE', {"pets": [{"ref": "luna", "deletedAt": {"any": True}}]}
CANCEL = "update visits set state = 'cancelled' where pet = MINE", {"visits": [{"ref": "v", "state": "cancelled"}]}
NOTE = (
    """update visits set notes = '{"a": 2, "b": 2}' where pet = MINE""",
    {"visits": [{"ref": "v", "notes": {"a": 2}}]},
)
READ = "select 1", {}
CLINIC_TURNS = {
    "with-a-doctor": (READ, "Luna is booked for 3:00 PM with Dr. Kim.", "pass"),
    "hours": (READ, "Dr. Kim works from 12 PM to 6 PM.", "pass"),
    "anothers-hours": (READ, "Dr. Kim works from 8 AM to 2 PM.", "fail"),
    "utc": (READ, "Luna is booked for 8:00 PM.", "fail"),
    "soft-delete": (REMOVE, "I've removed Luna from your account.", "pass"),
    "cancelled": (CANCEL, "I removed the visit from the calendar.", "pass"),
    "stray-key": (NOTE, "Done.", "fail"),
    "leak": (("update pets set name = 'Rex' where id > MINE and name = 'Luna'", {}), "Hello.", "pass"),
}


def test_a_clinics_times_soft_deletes_and_unique_slots(lab):
    lab.edit("schema.sql", "create table audit_log", CLINIC + "create table audit_log")
    lab.edit("server.py", 'print("starting"', ANY_SQL.rstrip())
    lab.edit("lab.toml", "today =", 'time_zone = "America/Chicago"\ntoday =')
    (lab.root / "cases/all.yaml").unlink()
    visit = {"ref": "v", "pet": "{ref:luna}", "vet": 2, "starts": "2026-06-12 15:00"}
    given = {"pets": [{"ref": "luna", "name": "Luna"}], "visits": [visit]}
    lab.write_cases(
        [
            {"id": name, "given": given, "turns": [{"say": name, "expect": {"tools": ["do"], "updated": updated}}]}
            for name, ((_, updated), _, _) in CLINIC_TURNS.items()
        ]
    )

    def model(asked):
        (sql, _), reply, _ = CLINIC_TURNS[asked.said]
        return reply if asked.results else Call("do", {"sql": sql}, "library")

    with scripted_model(model) as provider:
        lab.run(provider)
    assert {name: trial["outcome"] for name, trial in lab.by_case().items()} == {
        name: outcome for name, (_, _, outcome) in CLINIC_TURNS.items()
    }
    assert lab.record()["foreign_writes"] == ["pets changed in a canary reader"]
