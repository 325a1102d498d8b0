from datetime import UTC, datetime, timedelta

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from lukre_lab.finance.database import migrate
from lukre_lab.finance.observed import queue_bill_reminders
from tests.support.service import ANA, BRUNO, CARLA, service_url

pytestmark = pytest.mark.anyio

BILL = "insert into recurring_bills values (%s, null, %s, 1234.5, 'utilities', %s)"
PAY = (
    "insert into transactions (household_id, amount, type, category, description, date, bill_id)"
    " values (2, 1, 'expense', 'utilities', 'Luz', %s, 1)"
)


async def test_each_member_hears_once_a_month_of_their_own_bills(ledger, context):
    for bill in ((1, "Luz", 20), (1, "Aluguel", 21), (1, "Gás", 16), (2, "Água\nda  casa", 17)):
        ledger.sql(BILL, *bill)
    assert [await queue_bill_reminders(context) for _ in range(2)] == [3, 0]
    texts = dict(ledger.sql("select recipient, text from telemetry.outbox"))
    assert texts[ANA] == texts[BRUNO]
    assert texts[ANA].startswith('Lembrete: a conta "Luz", de R$ 1.234,50, vence em 20/03.')
    assert '"Água da casa"' in texts[CARLA]
    ledger.now += timedelta(days=31)
    assert await queue_bill_reminders(context) == 3


async def test_a_payment_this_month_withdraws_the_reminder(ledger, context):
    ledger.sql(BILL, 2, "Luz", 18)
    ledger.sql(PAY, "2026-02-18")
    assert await queue_bill_reminders(context) == 1
    ledger.sql(PAY, "2026-03-17")
    assert await queue_bill_reminders(context) == 0
    assert ledger.sql("select key from telemetry.outbox") == []


async def test_short_months_the_next_month_and_the_night(ledger, context):
    ledger.now = datetime(2026, 2, 27, 1, tzinfo=UTC)  # 22:00 on the 26th
    for day in (31, 1, 2):
        ledger.sql(BILL, 2, "Luz", day)
    await queue_bill_reminders(context)
    morning = datetime(2026, 2, 27, 12, tzinfo=UTC)
    rows = ledger.sql(r"select substring(text from '\d\d/\d\d'), next_attempt_at from telemetry.outbox order by key")
    assert rows == [("28/02", morning), ("01/03", morning)]


def test_the_service_learns_ids_and_no_bills_also_under_an_owner_who_is_no_superuser(database_url):
    name = conninfo_to_dict(database_url)["dbname"]
    with psycopg.connect(database_url, autocommit=True) as superuser:
        superuser.execute(f"create role owner_{name} login createrole password 'test'")
        superuser.execute(f"alter database {name} owner to owner_{name}")
        migrate(make_conninfo(database_url, user=f"owner_{name}", password="test"), service_url(database_url))
        superuser.execute("insert into households values (7, 'Casa')")
        superuser.execute(BILL, [7, "Luz", 20])
    with psycopg.connect(service_url(database_url)) as service:
        assert service.execute("select households_with_bills_due('{20}')").fetchall() == [(7,)]
        service.execute("set app.finding_bills = 'on'")
        assert service.execute("select * from recurring_bills").fetchall() == []
