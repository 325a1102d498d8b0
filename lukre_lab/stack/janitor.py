"""This script outlives the lab, however the lab ends, to stop a stack's processes and delete its folder.

It leads the process group that the stack's processes join.
Its input closes when the lab exits or is killed.
"""

import contextlib
import os
import shutil
import signal
import sys
import time

GRACE_SECONDS = 3


def group_ended(group: int) -> bool:
    try:
        os.killpg(group, 0)
    except (ProcessLookupError, PermissionError):
        return True
    return False


def main(folder: str) -> None:
    for interruption in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(interruption, signal.SIG_IGN)
    stopped_in_order = sys.stdin.buffer.read()
    if not stopped_in_order:
        group = os.getpgrp()
        if os.fork():
            return
        os.setsid()  # out of the group, to survive killing it
        with contextlib.suppress(ProcessLookupError):
            os.killpg(group, signal.SIGINT)  # lets PostgreSQL give back its shared memory
            deadline = time.monotonic() + GRACE_SECONDS
            while time.monotonic() < deadline and not group_ended(group):
                time.sleep(0.05)
            os.killpg(group, signal.SIGKILL)
            time.sleep(0.2)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
