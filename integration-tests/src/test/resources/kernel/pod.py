"""A pod on a machine that was booted for it. This process is its node, kubelet and clients.

It needs root, cgroup v2 and Python 3.12, and the release's files in the current folder.
"""

import http.client
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NODE = "192.0.2.1"
CLIENTS = {"ipv4": "192.0.2.7", "ipv6": "2001:db8::7"}
POD = {"ipv4": "192.0.2.2", "ipv6": "2001:db8::2"}
APP, PROXY, ADMIN, METRICS = 8080, 28000, 27901, 9902
USER = 65532
MEMORY_LIMIT = 256 << 20
CGROUP = Path("/sys/fs/cgroup/sidecar")

# An emulated JVM takes a quarter of a minute to start, and much more on a busy host.
PATIENCE = 240

SETTINGS = {
    "DRAIN_PORTS": f"{PROXY}:{APP}",
    "DRAIN_ROUTING": "redirect",
    "DRAIN_ADMIN_PORT": str(ADMIN),
    "DRAIN_ADMIN_NODE_IP": NODE,
    "DRAIN_GRACE_PERIOD": str(PATIENCE),
}


def wait_until(what, condition):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        try:
            if result := condition():
                return result
        except ConnectionRefusedError:
            pass
        time.sleep(0.5)
    raise TimeoutError(f"never true: {what}")


def connect(family="ipv4"):
    return http.client.HTTPConnection(POD[family], APP, PATIENCE, (CLIENTS[family], 0))


def answer(connection):
    """Returns the address that the app saw, and the way by which the request reached it."""
    own_port = connection.sock.getsockname()[1]
    address, port = connection.getresponse().read().decode().split()
    # The proxy dials from below the ports that Linux gives to clients.
    return f"{address} {'direct' if int(port) == own_port else 'relayed'}"


def ask(family="ipv4", path="/"):
    connection = connect(family)
    try:
        connection.request("GET", path)
        return answer(connection)
    finally:
        connection.close()


def kubelet_get(port, path, agent="kube-probe/1.34"):
    connection = http.client.HTTPConnection(POD["ipv4"], port, PATIENCE, (NODE, 0))
    try:
        connection.request("GET", path, headers={"User-Agent": agent})
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def batch(prefix, *commands):
    subprocess.run(
        [*prefix, "ip", "-batch", "-"], input="\n".join(commands).encode(), check=True
    )


class Pod:
    def __init__(self):
        os.unshare(os.CLONE_NEWNET)
        resource.setrlimit(resource.RLIMIT_NOFILE, (65536, 65536))
        self.processes = []
        holder = self.spawn(
            ["unshare", "--net", "sh", "-c", "echo; exec sleep infinity"],
            stdout=subprocess.PIPE,
        )
        holder.stdout.readline()
        self.inside = ["nsenter", "--net", f"--target={holder.pid}"]
        up = ["link set lo up", "link set eth0 up"]
        batch(
            [],
            f"link add eth0 type veth peer name eth0 netns {holder.pid}",
            f"address add {NODE}/24 dev eth0",
            f"address add {CLIENTS['ipv4']}/24 dev eth0",
            f"address add {CLIENTS['ipv6']}/64 dev eth0 nodad",
            *up,
        )
        batch(
            self.inside,
            f"address add {POD['ipv4']}/24 dev eth0",
            f"address add {POD['ipv6']}/64 dev eth0 nodad",
            *up,
        )
        (CGROUP.parent / "cgroup.subtree_control").write_text("+memory")
        CGROUP.mkdir()
        (CGROUP / "memory.max").write_text(str(MEMORY_LIMIT))
        self.app = self.spawn([*self.inside, sys.executable, "app.py"])
        self.sidecar = None
        self.log_file = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()
        if self.log_file:
            print(self.log())
        CGROUP.rmdir()

    def spawn(self, command, **options):
        self.processes.append(
            subprocess.Popen(command, env=os.environ | SETTINGS, **options)
        )
        return self.processes[-1]

    def run_init_container(self):
        confined = ["setpriv", "--bounding-set=-all,+net_admin", "--no-new-privs"]
        init = self.spawn(
            [*self.inside, *confined, "bin/drain-proxy", "redirect"],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        output = init.communicate(timeout=PATIENCE)[0].decode()
        return {"exit": init.returncode, "output": output}

    def start_sidecar(self):
        if self.log_file:
            print(self.log())
        self.log_file = tempfile.NamedTemporaryFile()
        in_cgroup = ["sh", "-c", f'echo $$ >{CGROUP}/cgroup.procs && exec "$@"', "sh"]
        confined = ["setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups"]
        self.sidecar = self.spawn(
            [*in_cgroup, *self.inside, *confined, "--no-new-privs", "bin/drain-proxy"],
            stdout=self.log_file,
            stderr=subprocess.STDOUT,
        )
        wait_until("the sidecar is ready", self.is_ready)

    def is_ready(self):
        if self.sidecar.poll() is not None:
            raise ChildProcessError("the sidecar has exited")
        return kubelet_get(METRICS, "/ready")[0] == 200

    def log(self):
        return Path(self.log_file.name).read_text()

    def stop(self):
        """Ends the pod in the kubelet's order, and returns the drain's report."""
        kubelet_get(ADMIN, "/drain", "kube-lifecycle/1.34")
        for process in self.app, self.sidecar:
            process.terminate()
            process.wait(PATIENCE)
        return json.loads(
            next(it for it in self.log().splitlines() if '"event":"drain"' in it)
        )
