import gzip

import httpx
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from lukre_lab.common.delivery import BATCH_BYTES, Destination, EncodedTrace, deliver, in_batches
from lukre_lab.common.spans import Span, encode_spans

DESTINATION = Destination("http://127.0.0.1", "pk-test", "sk-test")
PARCELS = [EncodedTrace(name, encode_spans([Span(name, 1, 2)])) for name in "abcd"]


def receipts(answer):
    def respond(request):
        spans = (
            ExportTraceServiceRequest.FromString(gzip.decompress(request.content))
            .resource_spans[0]
            .scope_spans[0]
            .spans
        )
        return answer("".join(span.name for span in spans))

    with httpx.Client(transport=httpx.MockTransport(respond)) as client:
        return list(deliver(client, DESTINATION, PARCELS))


def fates(answer):
    return [(receipt.fate, "".join(trace.trace_id for trace in receipt.traces)) for receipt in receipts(answer)]


@pytest.mark.parametrize(("status", "text"), [(413, ""), (400, "1 of 4 span(s) cannot be processed")])
def test_a_bad_trace_is_singled_out_and_the_rest_go_in_order(status, text):
    assert fates(lambda ids: httpx.Response(status if "b" in ids else 200, text=text)) == [
        ("confirmed", "a"),
        ("rejected", "b"),
        ("confirmed", "cd"),
    ]


@pytest.mark.parametrize(("status", "fate"), [(400, "refused"), (401, "refused"), (408, "unknown"), (502, "unknown")])
def test_a_fault_of_the_request_splits_nothing(status, fate):
    assert fates(lambda ids: httpx.Response(status)) == [(fate, "abcd")]


def test_a_receipt_has_the_wait_and_not_the_key():
    [receipt] = receipts(lambda ids: httpx.Response(429, text="slow down, sk-test", headers={"Retry-After": "30"}))
    assert (receipt.wait, receipt.reason) == (30, "HTTP 429: slow down, [hidden]")


def test_batches_stay_under_the_limit_unless_one_trace_is_over_it():
    traces = [EncodedTrace("", b" " * (BATCH_BYTES * tenths // 10)) for tenths in (4, 4, 4, 20, 1)]
    assert [len(batch) for batch in in_batches(traces)] == [2, 1, 1, 1]
