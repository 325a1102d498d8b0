"""A strict stand-in for Langfuse 4.16 in events_only mode, checked against recordings of the real server.

It has no price list and no protobuf. Spans are readable at once unless a test holds the queue, and one that was sent
twice is never merged, where the real server shows both for about 90 seconds.
"""

from tests.support.langfuse_server.client import Server, wait_for
from tests.support.langfuse_server.faults import LOST, Hang, RateLimited
from tests.support.langfuse_server.server import StandIn, stand_in_langfuse

__all__ = ["LOST", "Hang", "RateLimited", "Server", "StandIn", "stand_in_langfuse", "wait_for"]
