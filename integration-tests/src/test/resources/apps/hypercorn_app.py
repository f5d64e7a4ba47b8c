"""Hypercorn. Arguments: port, how many milliseconds a call takes, [certificate, key].

/call?ID answers "ok", and /page opens a WebSocket that is sent a greeting.
"""

import asyncio
import gc
import sys

from hypercorn.asyncio import serve
from hypercorn.config import Config

# Chromium puts a WebSocket on HTTP/2 only if it already has such a connection to the server.
PAGE = b"""<script>
const socket = new WebSocket(`wss://${location.host}/socket`);
socket.onmessage = (event) => console.log(event.data);
socket.onclose = (event) => console.log(`closed with ${event.code}, clean: ${event.wasClean}`);
</script>"""


async def answer(scope, send):
    if scope["path"] == "/call":
        print("ran", scope["query_string"].decode(), flush=True)
        await asyncio.sleep(int(sys.argv[2]) / 1000)
    headers = [(b"content-type", b"text/html")]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    body = PAGE if scope["path"] == "/page" else b"ok"
    await send({"type": "http.response.body", "body": body})


async def greet(scope, receive, send):
    await receive()
    await send({"type": "websocket.accept"})
    greeting = "greeted over HTTP/" + scope["http_version"]
    await send({"type": "websocket.send", "text": greeting})
    await receive()


async def app(scope, receive, send):
    if scope["type"] == "http":
        await answer(scope, send)
    elif scope["type"] == "websocket":
        await greet(scope, receive, send)


# Hypercorn 0.13 leaks a closed connection's task, and complains when that is collected.
gc.disable()
config = Config()
config.bind = f"127.0.0.1:{sys.argv[1]}"
config.loglevel = "WARNING"
config.keep_alive_timeout = 60
config.certfile, config.keyfile = sys.argv[3:] or (None, None)
asyncio.run(serve(app, config))
