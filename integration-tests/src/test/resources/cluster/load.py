"""Usage: load.py http|jobs|grpc HOST PORT

Runs clients that never retry until standard input closes, then prints the count.
"""

import http.client
import json
import select
import socket
import sys
import threading
import time

kind, host, port = sys.argv[1:]
LONGEST_RUN = time.monotonic() + 900
stop = threading.Event()
outcomes = []


def http_call(path, method="GET", keep_alive=True):
    connection = http.client.HTTPConnection(host, int(port), timeout=60)

    def call():
        # Like any good pool, it does not reuse a connection that it knows is closed.
        if connection.sock and select.select([connection.sock], [], [], 0)[0]:
            connection.close()
        try:
            connection.request(method, path)
            response = connection.getresponse()
            response.read()
        except Exception:
            connection.close()
            raise
        if not keep_alive:
            connection.close()
        if response.status >= 300:
            raise RuntimeError(f"status {response.status}")

    return call


def grpc_call(seconds):
    import grpc

    options = [("grpc.enable_retries", 0), ("grpc.use_local_subchannel_pool", 1)]
    sleep = grpc.insecure_channel(f"{host}:{port}", options).unary_unary("/App/Sleep")
    return lambda: sleep(seconds, timeout=60)


def repeat(call, gap, delay, batch):
    stop.wait(delay)
    while not stop.is_set() and time.monotonic() < LONGEST_RUN:
        for _ in range(batch):
            try:
                call()
                outcomes.append(None)
            except Exception as failure:
                outcomes.append(f"{time.strftime('%X')} {failure!r}")
        stop.wait(gap)


def client(call, gap=0.4, delay=0.0, batch=1):
    thread = threading.Thread(target=repeat, args=(call, gap, delay, batch))
    thread.start()
    return thread


def await_service():
    """A new Service takes no connections until kube-proxy has seen its pods."""
    for _ in range(40):
        try:
            return socket.create_connection((host, int(port)), timeout=1).close()
        except OSError:
            time.sleep(0.5)
    sys.exit(f"{host}:{port} takes no connections")


await_service()
if kind == "grpc":
    clients = [client(grpc_call(b"0.05")) for _ in range(8)]
    clients += [client(grpc_call(b"12"), delay=i) for i in range(4)]
else:
    clients = [client(http_call("/", keep_alive=False)) for _ in range(4)]
    clients += [client(http_call("/slow?seconds=0.05")) for _ in range(10)]
    clients += [client(http_call("/slow?seconds=12"), delay=i / 2) for i in range(6)]
if kind == "jobs":
    clients.append(client(http_call("/jobs?seconds=3", "POST"), gap=10, batch=24))

stop.wait(3)
print("running", flush=True)
sys.stdin.read()
stop.set()
for thread in clients:
    thread.join()
print(json.dumps({"sent": len(outcomes), "lost": [o for o in outcomes if o]}))
