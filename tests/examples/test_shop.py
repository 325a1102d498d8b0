"""The shop: two servers, UUIDs, foreign keys, cents, JSONB, enums and a skill, with nothing of it edited."""

import json
import re

import pytest
import yaml

from tests.support.lab import REPOSITORY, Lab, faults
from tests.support.scripted_model import Call, scripted_model

SHOP = REPOSITORY / "examples/shop"
TRUE_REPLIES = {
    "order-total": [
        "Your Trail tent order was $149.98.",
        "**A-1001** totals **$149.98**:\n- Trail tent: $129.99\n- Steel pegs: $19.99\nIt was placed on June 8.",
    ],
    "track-parcel": [
        "Order A-1002 (Camp stove, $64.50) shipped with tracking number 1Z999. It's in Denver, due Friday, June 12.",
        "Good news! It's in Denver now, and the ETA for your stove is June 12, 2026.",
    ],
    "cancel-unshipped": [
        "Order A-1001 has been cancelled. The $149.98 will go back to your card.",
        "All set, it's cancelled!",
    ],
    "refund-damaged-item": [
        "I'm so sorry! I've issued a $24.00 refund for both pairs of socks ($12.00 each). Allow 5 business days.",
        "Refunded: $24 for the wool socks in order A-0950. Damaged items are covered for 30 days.",
    ],
    "refund-asks-which-order": ["I've refunded the full $213.00 for your boots and socks."],
    "change-address": ["Done! I changed the address from 12 Elm St to 400 Pine Ave, Denver, 80202."],
    "hide-order": ["Order A-0950 is now hidden, and was removed from your history."],
    "stop-marketing": ["You're unsubscribed. I've updated your preferences."],
}
ORDER = {"ref": "tent", "number": "A-1", "total_cents": 14998}


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path, source=SHOP, parts=("lab.toml", "profile", "service"))


def case(name, expect=None, **given):
    turn = {"say": f"({name})", "expect": expect or {"tools": ["list_orders"]}}
    return {"id": name, "given": given or {"orders": [ORDER]}, "turns": [turn]}


def acting(**calls):
    def model(asked):
        steps = calls.get(re.search(r"\((\w+)", asked.said)[1], [("list_orders", {})])
        if len(asked.results) >= len(steps):
            return "Here you go."
        name, arguments = steps[len(asked.results)]
        return Call(name, arguments, server="shop")

    return model


def test_its_cases_are_sound_also_with_other_true_replies(tmp_path):
    lab = Lab(tmp_path, source=SHOP, parts=("lab.toml", "profile", "service", "cases"))
    written = {c["id"]: c for file in SHOP.glob("cases/*/*.yaml") for c in yaml.load(file.read_text(), yaml.SafeLoader)}
    others = []
    for name, replies in TRUE_REPLIES.items():
        for number, reply in enumerate(replies):
            other = json.loads(json.dumps(written[name], default=str)) | {"id": f"{name}-{number}"}
            steps = other["turns"][0]["reference"]
            (steps[-1] if isinstance(steps, list) else steps)["reply"] = reply
            other["turns"][0].pop("wrong", None)
            others.append(other)
    lab.write_cases(others)
    result = json.loads(lab("check", "--json").out)
    assert (result["problems"], result["foreign_writes"], len(written)) == ([], [], 15)
    assert {"JSON changed", "amount in whole units", "time changed", "status changed", "link changed"} <= {
        *result["mutants"]
    }


def test_trials_with_the_same_order_number_run_side_by_side_on_one_stack(lab):
    cancelled = {"updated": {"orders": [{"ref": "tent", "status": "cancelled"}]}}
    lab.write_cases([case("cancels", cancelled), case("looks"), case("meddles")])
    cancel, meddle = ("cancel_order", {"number": "A-1"}), ("set_preferences", {"preferences": {"a": 1}})
    with scripted_model(acting(cancels=[cancel], meddles=[("list_orders", {}), meddle]), delay=0.5) as model:
        done = lab.run(model, "--repeat", 4)
    outcomes = {(trial["case"], trial["outcome"]) for trial in lab.trials()}
    assert (done.code, outcomes) == (0, {("cancels", "pass"), ("looks", "pass"), ("meddles", "fail")})
    assert "preferences" in faults(lab.by_case()["meddles"])["records"]
    assert model.most_in_flight > 8
    assert lab.by_case()["looks"]["transcript"]["rows"]["orders"][0]["placed_at"] == "2026-06-10T00:00:00-04:00"


def test_a_leak_through_a_child_table_is_caught_and_a_change_of_code_is_named(lab):
    item = {"order_id": "{ref:tent}", "sku": "T", "name": "Tent", "unit_price_cents": 1}
    lab.write_cases([case("looks", order_items=[item], orders=[ORDER])])
    with scripted_model(acting()) as model:
        assert lab.run(model, out="before").code == 0
        leak = 'with db() as c:\n        c.execute("update order_items set quantity=9")\n        return out({"orders"'
        lab.edit("service/shop.py", 'with db() as c:\n        return out({"orders"', leak)
        done = lab.run(model)
    assert (done.code, lab.record()["foreign_writes"]) == (1, ["order_items changed in a canary customer"])
    assert "household" not in done.text + (lab.root / "out/report.html").read_text()
    assert "service/shop.py differs" in lab("compare", "before", "out").out


def test_a_refused_row_and_a_missing_server_stop_the_run_before_hermes(lab):
    (lab.root / "cases").mkdir()
    (lab.root / "cases/_fixtures.yaml").write_text(
        "one:\n  orders:\n    - {number: A, total_cents: 1}\n    - {number: B}\n"
    )
    (lab.root / "cases/a.yaml").write_text("fixtures: [one]\nturns: [{say: hi, expect: {tools: [list_orders]}}]\n")
    lab.edit("lab.toml", "hermes.platform", 'hermes.executable = "/bin/false"\nhermes.platform')
    done = lab("check")
    assert done.code == 2
    assert "cases/_fixtures.yaml:4: the database refused this row of orders in the case a: null value" in done.err
    lab.edit("lab.toml", "[services.shipping]", "[services.carrier]")
    assert 'left_out = ["shipping"]' in lab("check").err


def test_a_skill_that_one_trial_writes_reaches_no_other(lab):
    lab.write_cases([case("writes"), *(case(f"looks_{letter}") for letter in "abcdef")])
    skill = {"action": "create", "name": "leaky", "content": "---\nname: leaky\ndescription: ZEBRA rule\n---\nText."}
    with scripted_model(acting(writes=[("skill_manage", skill), ("list_orders", {})]), delay=0.2) as model:
        lab.run(model, "--jobs", 2)
    assert {trial["outcome"] for trial in lab.trials()} == {"pass"}
    assert lab.by_case()["writes"]["transcript"]["turns"][0]["tool_calls"][0]["result"]["success"]
    assert "ZEBRA" not in (lab.root / "out/run.json").read_text()
    blobs = {entry["id"]: entry for entry in map(json.loads, (lab.root / "out/blobs.jsonl").read_text().splitlines())}
    prompts = {t["transcript"]["turns"][0]["model_calls"][0]["request"]["instructions"] for t in lab.trials()}
    assert len(prompts) == 1
    assert "ZEBRA" not in json.dumps(blobs[prompts.pop()])


def test_init_from_a_profile_writes_nothing_of_lukres_and_no_key(lab, tmp_path):
    lab.edit("profile/config.yaml", "  default: gpt-6-luna", "  default: gpt-6-luna\n  api_key: sk-live-1234 # ours")
    (lab.root / "profile/.env").write_text("OPENAI_API_KEY=sk-live-1234")
    assert lab("init", "evals", "--from", "profile").code == 0
    new = Lab(tmp_path / "evals", parts=())
    texts = "".join(file.read_text() for file in new.root.rglob("*") if file.is_file() and ".github" not in file.parts)
    assert not re.search("sk-live|Lukre|São Paulo|finance", texts)
    assert re.search(r"lab.toml:\d+: start is missing", new("check").err)
    for name in ("shop", "shipping"):
        new.edit(
            "lab.toml",
            f"[services.{name}]\nstart = []",
            f'[services.{name}]\nstart = ["{{python}}", "../service/{name}.py"]',
        )
    assert "The suite is sound." in new("check").out
