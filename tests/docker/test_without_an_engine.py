"""What needs no engine: the message about it, the tunnel, and what is packed for a container."""

import asyncio
import io
import tarfile
from functools import partial

import pytest

from lukre_lab.errors import LabError
from lukre_lab.stack.docker.engine import engine_version
from lukre_lab.stack.docker.gate import Switchboard
from lukre_lab.stack.docker.images import archive
from lukre_lab.stack.docker.stack import IDLE_CONNECTIONS, tunnel
from lukre_lab.stack.processes import free_port
from tests.support.lab import Lab, expense_case


def test_no_engine_gives_a_clear_message(tmp_path):
    lab = Lab(tmp_path, [expense_case("right")])
    done = lab("check", "--stack", "docker", DOCKER_HOST=f"unix://{lab.temporary}/none.sock")
    assert done.code == 2
    assert all(words in " ".join(done.err.split()) for words in ("No Docker engine", "none.sock", "start Docker"))


def test_an_engine_over_tcp_is_refused(monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{free_port()}")
    with pytest.raises(LabError, match="must be on this machine"):
        engine_version()


def test_the_tunnel_carries_many_calls_at_once_and_only_for_the_labs_token():
    calls, listen = IDLE_CONNECTIONS * 5, partial(asyncio.start_server, host="127.0.0.1", port=0)

    def port(server):
        return server.sockets[0].getsockname()[1]

    async def scenario():
        switchboard, everyone = Switchboard("right"), asyncio.Barrier(calls)

        async def answer(reader, writer):
            line = await reader.readline()
            await everyone.wait()
            writer.write(line * 100_000)
            writer.close()

        async def call(entrance, number):
            reader, writer = await asyncio.open_connection("127.0.0.1", port(entrance))
            writer.write(b"%d\n" % number)
            answered = await reader.read()
            writer.close()
            return answered == b"%d\n" % number * 100_000

        async with (
            asyncio.timeout(30),
            await listen(answer) as relay,
            await listen(switchboard.greet_the_lab) as gate,
            await listen(switchboard.put_through) as entrance,
        ):
            reader, writer = await asyncio.open_connection("127.0.0.1", port(gate))
            writer.write(b"wrong")
            assert await reader.read() == b""
            writer.close()
            async with tunnel(port(gate), "right", port(relay)):
                assert all(await asyncio.gather(*(call(entrance, number) for number in range(calls))))

    asyncio.run(scenario())


def test_keys_stay_out_of_an_image(tmp_path):
    for name in ("service.py", ".env", ".env.production"):
        (tmp_path / name).write_text("x")
    with tarfile.open(fileobj=io.BytesIO(archive({"workspace": tmp_path}))) as packed:
        assert packed.getnames() == ["workspace", "workspace/service.py"]
