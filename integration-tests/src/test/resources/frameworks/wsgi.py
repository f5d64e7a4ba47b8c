"""A WSGI app whose /slow keeps a sync worker busy, so that other requests wait in the backlog."""

import time


def app(environ, start_response):
    if environ["PATH_INFO"] == "/slow":
        time.sleep(1.5)
    start_response("200 OK", [("Content-Length", "3")])
    return [b"ok\n"]
