import re
from datetime import timedelta
from decimal import Decimal

import httpx
import pytest
from playwright.sync_api import expect

from lukre_lab.telemetry.admin.form import shown
from lukre_lab.telemetry.quota import Settings
from tests.support.admin import PASSWORD, add_calls, add_turns, serving_admin, sign_in
from tests.support.browser import browser, page  # noqa: F401


@pytest.fixture
def url(ledger):
    with serving_admin(ledger) as url:
        yield url


@pytest.fixture
def client():
    with httpx.Client(trust_env=False, follow_redirects=True) as client:
        yield client


def submit(client, url, action, headers=None, **fields):
    csrf = re.search('name="csrf" value="(.*?)"', client.get(url).text)[1]
    return client.post(f"{url}/{action}", data={"csrf": csrf, **fields}, headers=headers)


def test_the_page_shows_the_ledger_with_no_request_elsewhere(ledger, url, page):  # noqa: F811
    midnight = ledger.now.replace(hour=3)  # in São Paulo
    add_calls(ledger, 3, "1", "0.50", midnight)
    add_calls(ledger, 1, "1", "4", midnight - timedelta(seconds=1))
    add_calls(ledger, 1, "<b>2</b>", "0.25")
    add_turns(ledger, 18, 2.04)
    add_turns(ledger, 2, 31.2, failed=True)
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    sign_in(page, url)
    expect(page.locator("#cost .figure")).to_have_text("US$ 5.75")
    expect(page.locator("#households tbody tr").first).to_contain_text("US$ 5.50")
    page.get_by_role("link", name="Today").click()
    expect(page.locator("#cost .figure")).to_have_text("US$ 1.75")
    expect(page.locator("#households tbody tr")).to_contain_text(["US$ 1.50", "<b>2</b>"])
    expect(page.locator("#response")).to_contain_text("31 s median 2 s")
    expect(page.locator("#failures")).to_contain_text("10.0%")
    expect(page.locator(".chart title").first).to_have_text("00:00: US$ 1.50")
    assert all(request.startswith(url) for request in requests) and complaints == []


def test_the_form_explains_keeps_what_was_typed_and_applies_the_rate(ledger, url, page):  # noqa: F811
    sign_in(page, url)
    page.get_by_label("Sample rate").fill("0,5")
    page.get_by_label("Guard starts at").fill("150%")
    page.get_by_role("button", name="Save settings").click()
    expect(page.locator("#guard_fraction-note")).to_have_text("It must be at most 100%.")
    assert ledger.sql("select value from telemetry.settings") == [({},)]
    page.get_by_label("Guard starts at").fill("60%")
    page.get_by_role("button", name="Save settings").click()
    expect(page.get_by_role("status")).to_be_in_viewport()
    expect(page.get_by_label("Sample rate")).to_have_value("50%")
    assert ledger.sql("select rate from telemetry.rates order by since desc limit 1") == [(Decimal("0.5"),)]
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Password")).to_be_visible()


@pytest.mark.parametrize(
    ("counter", "cost", "lower"),
    [("dropped_events", "1", True), ("expired_turns", "1", False), ("expired_turns", None, True)],
)
def test_costs_are_a_lower_bound_after_loss_or_unpriced_calls(ledger, url, client, counter, cost, lower):
    add_calls(ledger, cost="2")
    add_calls(ledger, cost=cost)
    ledger.sql("insert into telemetry.losses values ('2026-03-16', 'c', %s, 4)", counter)
    html = submit(client, url, "login", password=PASSWORD).text
    assert ("<td>at least US$" in html, "<small>at least" in html) == (lower, lower)
    assert counter.replace("_", " ").capitalize() in html


def test_a_session_works_on_another_server_until_it_ends(ledger, url, client):
    def signed_in(at):
        return "Cost per household" in client.get(at).text

    assert not signed_in(url)
    submit(client, url, "login", password=PASSWORD)
    with serving_admin(ledger) as second, serving_admin(ledger, "changed") as third:
        assert signed_in(second) and not signed_in(third)
    ledger.now += timedelta(hours=12)
    assert not signed_in(url)
    submit(client, url, "login", password=PASSWORD)
    cookie = client.cookies["lukre_admin"]
    submit(client, url, "logout")
    assert "Password" in client.get(url, headers={"cookie": f"lukre_admin={cookie}"}).text


def test_wrong_passwords_are_throttled(ledger, url, client):
    statuses = [submit(client, url, "login", password=word).status_code for word in ["wrong"] * 5 + [PASSWORD]]
    assert statuses == [403] * 5 + [429]
    ledger.now += timedelta(minutes=15)
    assert submit(client, url, "login", password=PASSWORD).status_code == 200


def test_a_post_needs_a_session_and_the_pages_own_token(ledger, url, client):
    settings = shown(Settings())
    assert submit(client, url, "settings", **settings).status_code == 403
    assert submit(client, url, "login", csrf="", password=PASSWORD).status_code == 403
    assert "default-src 'none'" in submit(client, url, "login", password=PASSWORD).headers["content-security-policy"]
    for action in ("settings", "logout"):
        assert submit(client, url, action, csrf="é", **settings).status_code == 403
        assert submit(client, url, action, {"sec-fetch-site": "same-site"}, **settings).status_code == 403
    assert submit(client, url, "settings", padding="x" * 9000, **settings).status_code == 413
    assert ledger.sql("select value from telemetry.settings") == [({},)]
    assert "No model calls" in client.get(url, params={"days": "x", "page": "9" * 40, "household": "\0'"}).text
