"""Runs a command's asynchronous part so that Ctrl-C, SIGTERM and a closed terminal all unwind it."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any, TypeVar

Result = TypeVar("Result")
INTERRUPTIONS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run_interruptibly(work: Coroutine[Any, Any, Result]) -> Result:
    """Raises KeyboardInterrupt once `work` has cleaned up."""

    async def main() -> Result:
        task = asyncio.create_task(work)
        for interruption in INTERRUPTIONS:
            if signal.getsignal(interruption) != signal.SIG_IGN:  # as under nohup
                asyncio.get_running_loop().add_signal_handler(interruption, task.cancel)
        return await task

    handlers = {interruption: signal.getsignal(interruption) for interruption in INTERRUPTIONS}
    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
    finally:
        for interruption, handler in handlers.items():  # a closing loop leaves the defaults
            signal.signal(interruption, handler)
