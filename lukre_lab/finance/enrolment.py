"""This module adds households and members, which no tool may do."""

import re
from collections.abc import Sequence

import psycopg

from lukre_lab.errors import InputError

_WHATSAPP_ID = re.compile(
    r"([0-9]+)(?::[0-9]+)?(@(?:s\.whatsapp\.net|c\.us|lid))"
)  # without the device, which is no address
_INTERNATIONAL = re.compile(r"\+(?!55)[1-9][0-9]{7,14}|\+?55[1-9]{2}[0-9]{8,9}")


def enrol(admin_url: str, name: str | None, household: int | None, members: Sequence[str]) -> int:
    """Adds `members`, each NAME=PHONE, to a new household `name` or to an existing one. Returns its id."""
    if bool(name and name.strip()) == (household is not None):
        raise InputError("Give either a new household's name or an existing one's --id.")
    people = [_read_member(member) for member in members]
    try:
        with psycopg.connect(admin_url) as connection:
            if household is None:
                next_id = "select nextval(pg_get_serial_sequence('households', 'id'))"
                [(household,)] = connection.execute(next_id).fetchall()
            # Row security binds the tables' owner too.
            connection.execute("select set_config('app.household', %s, true)", [str(household)])
            if name:
                connection.execute("insert into households (id, name) values (%s, %s)", [household, name.strip()])
            elif not connection.execute("select from households where id = %s", [household]).rowcount:
                raise InputError(f"There is no household {household}.")
            insert = "insert into members (household_id, name, phone) values (%s, %s, %s) on conflict do nothing"
            for person, phone in people:
                taken = connection.execute("select from member_known_as(%s)", [phone]).rowcount
                if taken or not connection.execute(insert, [household, person, phone]).rowcount:
                    raise InputError(f"{phone} already belongs to a member. Nothing was added.")
    except psycopg.Error as error:
        raise InputError(f"Could not add the household: {error}") from error
    assert household is not None
    return household


def _read_member(given: str) -> tuple[str, str]:
    name, _, phone = (part.strip() for part in given.rpartition("="))
    compact = re.sub(r"[\s().\-\u2010-\u2015\u202a-\u202e]", "", phone)  # as copied from a contact card
    if name and (whatsapp_id := _WHATSAPP_ID.fullmatch(phone)):
        return name, "".join(whatsapp_id.groups())
    if name and _INTERNATIONAL.fullmatch(compact):
        return name, compact.removeprefix("+")
    raise InputError(f"--member {given!r}: write NAME=PHONE with the country code, as in 'Ana=+55 11 98765-0001'.")
