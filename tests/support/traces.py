"""Sends traces shaped like production's: one a turn, in a session, already masked."""

import uuid
from datetime import UTC, datetime

from lukre_lab.common.delivery import HEADERS
from lukre_lab.common.pricing import Usage
from lukre_lab.common.spans import encode_spans, in_trace, model_span, request_body, tool_span, turn_span

LATE_EVENING = datetime(2026, 3, 18, 1, 30, tzinfo=UTC).timestamp()  # the 17th in São Paulo


def row(key, description="Conta de luz", amount="120.00", **more):
    fixed = {"type": "expense", "category": "utilities", "date": "2026-03-10", "member": "[NAME_1]"}
    return {"id": key, "amount": amount, "description": description, **fixed, **more}


def bill(key, description, paid):
    return {"id": key, "description": description, "amount": "99.00", "category": "health", "due_day": 6, "paid": paid}


def call(name, arguments=None, **result):
    return name, arguments or {}, {"ok": True, **result}


class Session:
    def __init__(self, langfuse, clock=LATE_EVENING):
        self.langfuse, self.clock, self.earlier = langfuse, clock, 0
        self.shared = {"langfuse.session.id": uuid.uuid4().hex, "langfuse.user.id": "hh_0123456789ab"}

    def turn(self, message, *calls, reply="Feito.", member="[NAME_1]", with_root=True, error=None):
        """Returns the trace's id once it can be read."""
        at, trace_id = self.clock, uuid.uuid4().hex
        self.clock += 10
        steps = [model_span((at, at), "m", [{"role": "user", "content": message}], {"content": reply}, Usage(), None)]
        steps += [tool_span((at + 1, at + 2), *made) for made in calls]
        spans = in_trace(
            turn_span((at, at + 3), message, reply, member, error), steps, trace_id, trace_id[:16], self.shared
        )
        position = {"earlier": self.earlier, "from_the_start": True}
        spans[0].attributes |= {f"langfuse.observation.metadata.{name}": value for name, value in position.items()}
        self.earlier += 1
        spans = spans if with_root else spans[1:]
        headers = {name: value for name, value in HEADERS.items() if name != "content-encoding"}
        body = request_body([encode_spans(spans)])
        self.langfuse.http.post("otel/v1/traces", content=body, headers=headers).raise_for_status()
        self.langfuse.wait_for(lambda: len(self.langfuse.observations(traceId=trace_id)) == len(spans))
        return trace_id

    def flag(self, trace_id, name, value=0, kind="BOOLEAN"):
        self.langfuse.post("scores", {"traceId": trace_id, "name": name, "value": value, "dataType": kind})
        self.langfuse.wait_for(lambda: self.langfuse.scores(traceId=trace_id, name=name))
