"""The ids by which WhatsApp names a member."""

import psycopg
import pytest

from lukre_lab.errors import LabError
from lukre_lab.finance.enrolment import enrol
from tests.finance.conftest import SECRET


@pytest.fixture(scope="module")
def household(service):
    members = ["Ana=+55 31 98765-0001", "Bia=553176540002", "Caio=+55 31 3222-0003", "Duda=130631430344750@lid"]
    return enrol(service.admin_url, "Ids", None, [*members, "Eva=351912345678@s.whatsapp.net"])


def author(service, sender, **more):
    arguments = {"amount": "1.00", "type": "expense", "category": "other", "description": "x"}
    result = service.call("create_transaction", {"_caller": {"sender": sender, "secret": SECRET, **more}, **arguments})
    return result["transactions"][0]["member"] if result["ok"] else None


@pytest.mark.parametrize(
    ("sender", "member"),
    [
        ("5531987650001@s.whatsapp.net", "Ana"),
        ("5531987650001:47@s.whatsapp.net", "Ana"),
        ("5531987650001@c.us", "Ana"),
        ("553187650001@s.whatsapp.net", "Ana"),  # WhatsApp never gave older accounts the ninth digit
        ("5531976540002", "Bia"),
        ("553132220003", "Caio"),
        ("5531932220003", None),  # a mobile, and not that landline
        ("5531987650001@lid", None),
        ("5531987650001@g.us", None),
        ("130631430344750:3@lid", "Duda"),
        ("130631430344750", None),
        ("351912345678", "Eva"),
    ],
)
def test_a_member_is_known_by_each_of_their_ids_and_no_other(service, household, sender, member):
    assert author(service, sender) == member
    with psycopg.connect(service.url) as connection:
        found = connection.execute("select household from households_of(%s)", [[sender]]).fetchall()
    assert found == ([(str(household),)] if member else [])


def test_a_member_enrolled_by_lid_is_still_known_once_hermes_has_their_phone(service, household):
    assert author(service, "5541999990000", platform_id="130631430344750@lid") == "Duda"
    assert author(service, "5531987650001", platform_id="999@lid") == "Ana"


@pytest.mark.parametrize("phone", ["553187650001", "5531987650001:2@s.whatsapp.net", "+351 912 345 678"])
def test_a_phone_cannot_be_enrolled_again_in_another_form(service, household, phone):
    with pytest.raises(LabError, match="already belongs to a member"):
        enrol(service.admin_url, "Outra", None, [f"Zé={phone}"])


def test_two_forms_that_an_earlier_release_enrolled_keep_their_own_members(service, household):
    insert = "insert into members (household_id, name, phone) values (%s, 'Com', %s), (%s, 'Sem', %s)"
    service.sql(insert, household, "5541988880000", household, "554188880000")
    assert [author(service, f"{phone}@s.whatsapp.net") for phone in ("5541988880000", "554188880000")] == ["Com", "Sem"]
