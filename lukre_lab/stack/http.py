"""Asks a process that is starting whether it is ready."""

import aiohttp


async def answers(session: aiohttp.ClientSession, url: str, *, any_status: bool = False) -> bool:
    try:
        async with session.get(url, timeout=aiohttp.ClientTimeout(total=5)) as response:
            return any_status or response.status == 200
    except (aiohttp.ClientError, TimeoutError):
        return False
