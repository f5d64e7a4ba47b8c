"""Plays the scenario that the argument names, and prints what it saw as one line of JSON."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPException

from pod import APP, CGROUP, CLIENTS, METRICS, POD, PROXY, Pod
from pod import answer, ask, connect, kubelet_get, wait_until

DOWNLOADS = 300
ROUTING_LAG = 3

# It outlasts settling, so the drain has to wait for it.
SLOW = "/sleep/15"


def with_rules(pod, seen):
    seen["init"] = pod.run_init_container()
    if not seen["init"]["output"].startswith("installed"):
        return
    pod.start_sidecar()
    seen["alive"] = {family: until_relayed(family) for family in CLIENTS}
    seen["memory"] = stall_downloads(pod)
    until_relayed("ipv4")
    pod.sidecar.kill()
    pod.sidecar.wait()
    seen["killed"] = {family: ask(family) for family in CLIENTS}
    pod.start_sidecar()
    seen["drain"] = drain_under_load(pod)


def without_rules(pod, seen):
    seen["init"] = pod.run_init_container()
    pod.start_sidecar()
    seen["alive"] = {family: ask(family) for family in CLIENTS}
    seen["metrics"] = kubelet_get(METRICS, "/metrics")[1]
    connection = connect()
    connection.request("GET", SLOW)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(answer, connection)
        seen["report"] = pod.stop()
        seen["slow"] = str(slow.exception() or slow.result())
    seen["log"] = pod.log()


def until_relayed(family):
    """Returns every different answer. An emulated sidecar can be too slow to keep its lease."""
    answers = []

    def relayed():
        answers.append(ask(family))
        return answers[-1].endswith("relayed")

    wait_until("a request is relayed", relayed)
    return sorted(set(answers))


def stall_downloads(pod):
    downloads = []

    def enough():
        for _ in range(DOWNLOADS - len(proxy_sockets(pod))):
            downloads.append(begin_download())
        return len(proxy_sockets(pod)) >= DOWNLOADS

    wait_until("the proxy has the downloads", enough)
    used = [0]

    def settled():
        used.append(int((CGROUP / "memory.current").read_text()))
        return len(used) > 10 and used[-1] <= used[-6]

    wait_until("the sidecar's memory has stopped growing", settled)
    seen = {
        "downloads": len(proxy_sockets(pod)),
        "inSockets": cgroup_field("memory.stat", "sock"),
        "mostUsed": max(used),
        "timesAtLimit": cgroup_field("memory.events", "max"),
    }
    for download in downloads:
        download.close()
    return seen


def cgroup_field(file, name):
    return int(
        dict(line.split() for line in (CGROUP / file).read_text().splitlines())[name]
    )


def begin_download():
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client.settimeout(60)
    client.connect((POD["ipv4"], APP))
    client.sendall(b"GET /download HTTP/1.1\r\nHost: app\r\n\r\n")
    client.recv(1)
    return client


def proxy_sockets(pod):
    listing = ["ss", "-Htn", "state", "established", f"sport = :{PROXY}"]
    return subprocess.check_output([*pod.inside, *listing], text=True).splitlines()


class Load:
    """Clients that never retry. Once routing has moved away, they open no more connections."""

    def __init__(self):
        self.results = []
        self.moved = threading.Event()
        self.threads = []

    def add(self, client, *arguments):
        self.threads.append(
            threading.Thread(target=client, args=arguments, daemon=True)
        )
        self.threads[-1].start()

    def move_away_after_lag(self):
        wait_until(
            "the drain has begun",
            lambda: kubelet_get(METRICS, "/ready", "curl")[0] != 200,
        )
        time.sleep(ROUTING_LAG)
        self.moved.set()

    def attempt(self, request):
        try:
            self.results.append(request())
        except (OSError, HTTPException) as error:
            self.results.append(f"lost: {error!r}")

    def reconnecting(self, family, path):
        while not self.moved.wait(0.2):
            self.attempt(lambda: ask(family, path))

    def keeping(self, connection):
        def request():
            connection.request("GET", "/")
            return answer(connection)

        # The connection has no socket once an answer has said that it closes.
        while connection.sock or not self.moved.is_set():
            self.attempt(request)
            if self.results[-1].startswith("lost"):
                return
            time.sleep(0.2)


def relayed_connection(family):
    connection = connect(family)
    connection.request("GET", "/")
    return connection if answer(connection).endswith("relayed") else connection.close()


def drain_under_load(pod):
    load = Load()
    for family in CLIENTS:
        kept = wait_until("a connection is relayed", lambda: relayed_connection(family))
        load.add(load.keeping, kept)
        load.add(load.reconnecting, family, "/")
        load.add(load.reconnecting, family, "/sleep/2")
    wait_until("the load is steady", lambda: len(load.results) > 80)
    for family in CLIENTS:
        slow = wait_until("a connection is relayed", lambda: relayed_connection(family))
        slow.request("GET", SLOW)
        load.add(load.attempt, partial(answer, slow))
    load.add(load.move_away_after_lag)
    report = pod.stop()
    for thread in load.threads:
        thread.join()
    return {
        "answers": Counter(load.results),
        "report": report,
        "exit": pod.sidecar.returncode,
    }


def main(scenario):
    seen = {"kernel": os.uname().release}
    try:
        with Pod() as pod:
            {"with-rules": with_rules, "without-rules": without_rules}[scenario](
                pod, seen
            )
    finally:
        print("seen:", json.dumps(seen))


main(sys.argv[1])
