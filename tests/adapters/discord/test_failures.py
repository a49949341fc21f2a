import asyncio
import socket
import struct

import aiohttp
import pytest

from adapters.discord.failures import failure_from


def reset(writer):
    linger = struct.pack("ii", 1, 0)
    writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)


ENDINGS = {
    "closed": lambda writer: None,
    "reset": reset,
    "cut short": lambda writer: writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{"),
}


async def reason_for_posting_to(port):
    async with aiohttp.ClientSession() as session:
        with pytest.raises(aiohttp.ClientError) as failure:
            await (await session.post(f"http://127.0.0.1:{port}")).read()
    return failure_from(failure.value).reason


@pytest.mark.parametrize("end", ENDINGS.values(), ids=ENDINGS)
def test_a_request_may_have_arrived_unless_no_connection_was_made(end):
    async def serve(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        end(writer)
        writer.close()

    async def reasons():
        async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
            port = server.sockets[0].getsockname()[1]
            while_listening = await reason_for_posting_to(port)
        return while_listening, await reason_for_posting_to(port)

    assert asyncio.run(reasons()) == ("no_answer", "discord_unreachable")
