"""Sends compressed, fragmented messages until it is closed. Arguments: port, sockets."""

import asyncio
import secrets
import sys

import websockets


async def fragments(parts):
    for part in parts:
        yield part
        await asyncio.sleep(0.02)


async def talk():
    socket = await websockets.connect(
        f"ws://127.0.0.1:{sys.argv[1]}", compression="deflate"
    )
    try:
        while True:
            parts = [secrets.token_hex(3000) for _ in range(3)]
            await socket.send(fragments(parts))
            assert await socket.recv() == "".join(parts)
    except (websockets.ConnectionClosed, websockets.InvalidState):
        await socket.wait_closed()
    print("closed", socket.close_code)


async def main():
    await asyncio.gather(*(talk() for _ in range(int(sys.argv[2]))))


asyncio.run(main())
