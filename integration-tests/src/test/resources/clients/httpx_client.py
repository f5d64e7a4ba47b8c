"""Calls /call?LINE with httpx on HTTP/2, for each line of its input. Arguments: port, CA file."""

import sys

import httpx

URL = f"https://127.0.0.1:{sys.argv[1]}/call"

with httpx.Client(http1=False, http2=True, verify=sys.argv[2], timeout=None) as client:
    for name in map(str.strip, sys.stdin):
        try:
            client.get(f"{URL}?{name}").raise_for_status()
            print("ok", name, flush=True)
        except httpx.HTTPError as error:
            print("failed", name, repr(error), flush=True)
