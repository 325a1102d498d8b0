import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal

import httpx
import pytest
from playwright.sync_api import expect

from lukre_lab.telemetry.admin.form import shown
from lukre_lab.telemetry.alerts import check_alerts
from lukre_lab.telemetry.quota import Settings
from tests.support.admin import PASSWORD, add_calls, add_turns, serving_admin, sign_in
from tests.support.browser import browser, page  # noqa: F401
from tests.support.service import turn_events
from tests.support.spooled_turns import post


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
    expect(page.locator("#response")).to_contain_text("31.2 s median 2.0 s")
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


def in_context(ledger, work):
    async def run():
        async with ledger.context() as context:
            return await work(context)

    with ThreadPoolExecutor() as threads:  # Playwright has this thread's event loop
        return threads.submit(asyncio.run, run()).result()


def test_alerts_figures_bars_and_households_open_their_turns(ledger, url, page):  # noqa: F811
    at = ledger.now.timestamp() - 60
    events = [event for number in range(22) for event in turn_events(f"t{number}", at=at)]
    for event in events[3:32:4]:
        event["error"] = "Error code: 429 - o cartão da Ana"
    in_context(ledger, lambda context: post(context, events))
    ledger.sql("update households set name = '<i>Souza</i>' where id = 1")
    ledger.sql("update telemetry.turns set trace_id = 'abc' where turn_id = 't0'")
    ledger.sql("update telemetry.settings set project_url = 'http://127.0.0.1:1/project/p'")
    add_turns(ledger, 5, at=ledger.now + timedelta(hours=3))
    assert in_context(ledger, check_alerts) == ["failed_turns"]
    sign_in(page, url)
    expect(page.locator("main > section").first).to_contain_text("8 of 22 turns failed")
    page.locator("figure", has_text="Failed turns").get_by_text("Values").press("Enter")
    links = [page.get_by_text("See the turns"), page.locator("#failures a"), page.locator("a.bar.fail")]
    for link in [*links, page.locator("details[open] a")][::-1]:
        link.click()
        expect(page.locator("h1")).to_have_text("8 failed turns")
        expect(page.locator("#turns tbody tr").first).to_contain_text(
            "17 Mar, 11:59:03 <i>Souza</i> #1 3.0 s US$ 0.0089 rate limit (HTTP 429)", use_inner_text=True
        )
        expect(page.get_by_role("link", name="Open")).to_have_attribute(
            "href", "http://127.0.0.1:1/project/p/traces/abc"
        )
        assert "cartão" not in page.content()
        page.go_back()
    page.get_by_placeholder("Name or id").fill("souza")
    page.get_by_role("button", name="Find").click()
    page.locator("#households tbody a").click()
    expect(page.locator("h1")).to_have_text("22 turns of <i>Souza</i> #1")


def test_a_bar_agrees_with_its_alert(ledger, url, page):  # noqa: F811
    add_turns(ledger, 20, seconds=20.04)
    add_calls(ledger, cost="10.004")
    assert in_context(ledger, check_alerts) == ["slow_replies", "daily_cost"]
    sign_in(page, url)
    expect(page.locator("#alerts")).to_contain_text("20.04 s")
    expect(page.locator("#alerts")).to_contain_text("US$ 10.004")
    expect(page.locator("a.bar.fail title")).to_have_text(["17 Mar: US$ 10.004", "17 Mar: median 20.0 s, p95 20.04 s"])


def save(tab, **typed):
    for label, text in typed.items():
        tab.get_by_label(label).fill(text)
    tab.get_by_role("button", name=re.compile("save", re.IGNORECASE)).click()


def test_an_older_tab_undoes_no_save(ledger, url, browser):  # noqa: F811
    window = browser.new_context()
    first, older, oldest = (window.new_page() for _ in range(3))
    sign_in(first, url)
    expect(first.locator("#cost")).to_be_visible()
    older.goto(url)
    oldest.goto(url)
    save(first, Sample="20%")
    expect(first.get_by_role("status")).to_be_visible()
    save(older, Monthly="123")
    expect(older.get_by_label("Sample")).to_have_value("20%")
    save(oldest, Sample="30%")
    expect(oldest.locator("#sample_rate-note")).to_contain_text("Someone changed this to 20%")
    save(oldest)
    expect(oldest.get_by_role("status")).to_be_visible()
    [(stored,)] = ledger.sql("select value from telemetry.settings")
    assert (stored["sample_rate"], stored["monthly_units"]) == ("0.3", 123)


def test_typed_values_outlast_an_ended_session_and_a_database_that_is_down(ledger, url, page):  # noqa: F811
    sign_in(page, url)
    expect(page.locator("#cost")).to_be_visible()
    ledger.now += timedelta(hours=13)
    save(page, Sample="20%")
    expect(page.get_by_role("alert")).to_contain_text("Your session had ended")
    with ledger.refusing_connections():
        save(page, Password=PASSWORD)
        expect(page.get_by_role("alert")).to_contain_text("The database is not answering")
    save(page)
    save(page, Password=PASSWORD)
    expect(page.get_by_role("status")).to_be_visible()
    expect(page.get_by_label("Sample")).to_have_value("20%")


def test_the_second_click_on_sign_in_is_harmless(url, client):
    form = {"csrf": re.search('name="csrf" value="(.*?)"', client.get(url).text)[1], "password": PASSWORD}
    assert ["Cost per household" in client.post(f"{url}/login", data=form).text for _ in range(2)] == [True, True]


def test_with_export_off_it_claims_no_sampling(ledger, client):
    with serving_admin(ledger, spooling=False) as url:
        html = submit(client, url, "login", password=PASSWORD).text
        odd = {"since": "0001-01-01", "until": "9999-12-31T23:59", "order": "1;", "household": "\0", "page": "-1"}
        assert "No turns here" in client.get(f"{url}/turns", params=odd).text
    assert "Export is off" in html and "Sampling" not in html
