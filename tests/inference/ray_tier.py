"""The inference tier on a real Ray Serve that stays on loopback. Run as a script, this file is its driver."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path


class Tier:
    def __init__(self, driver, port):
        self._driver, self.url = driver, f"http://127.0.0.1:{port}"

    def replicas(self):
        """The process ids of the running replicas. It is an error if any of Ray's processes listens beyond loopback."""
        print(file=self._driver.stdin, flush=True)
        pids, addresses = json.loads(next(line for line in self._driver.stdout if line.startswith("[[")))
        assert {address.removeprefix("::ffff:") for address in addresses} - {"::1"} == {"127.0.0.1"}
        return pids

    def stop(self):
        self._driver.stdin.close()
        self._driver.wait(120)


@contextmanager
def tier(**args):
    """Ray gets a proxy that never answers, and it is an error if Ray tries to reach any other host through it."""
    from huggingface_hub.constants import HF_HOME

    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    # The folder holds Unix sockets, whose paths must be short.
    with tempfile.TemporaryDirectory(prefix="ray") as home, socket.create_server(("127.0.0.1", 0)) as trap:
        # Without this file Ray probes cloud metadata addresses, even with its dashboard and usage statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        proxy = f"http://127.0.0.1:{trap.getsockname()[1]}"
        env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")} | {
            "HOME": home,
            "HF_HOME": HF_HOME,
            "HF_HUB_OFFLINE": "1",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this is what makes Ray bind to loopback
            "RAY_SERVE_PROXY_READY_CHECK_TIMEOUT_S": "120",  # on a busy machine Ray would take a slow start for a hang
            "RAY_SERVE_PROXY_HEALTH_CHECK_TIMEOUT_S": "120",
            "http_proxy": proxy,
            "https_proxy": proxy,
            "no_proxy": "127.0.0.1,localhost",
        }
        command = [sys.executable, "-P", __file__, str(port), json.dumps(args)]
        with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as driver:
            yield Tier(driver, port)
        trap.setblocking(False)
        try:
            caller, _ = trap.accept()
        except BlockingIOError:
            return
        with caller:
            raise AssertionError(f"Ray called another host: {caller.recv(200)}")


def keep_replicas_on_loopback():
    """Each replica opens a gRPC port on every interface, and Ray has no setting for that."""
    from ray.serve._private import replica

    listen = replica.add_port_to_grpc_server
    replica.add_port_to_grpc_server = lambda server, _: listen(server, "127.0.0.1:0")


def drive(port, args):
    import psutil
    import ray
    from ray import serve

    from guard.inference.serve import app

    ray.init(
        "local",
        num_cpus=2,
        resources={"TPU": 0},  # looking for one also asks a metadata server
        include_dashboard=False,
        log_to_driver=False,
        object_store_memory=100 * 2**20,
        runtime_env={"worker_process_setup_hook": keep_replicas_on_loopback},
        _temp_dir=os.environ["HOME"],
    )
    try:
        serve.start(http_options={"host": "127.0.0.1", "port": port})
        serve.run(app(args))
        for _ in sys.stdin:
            (application,) = serve.context._get_global_client().get_serve_details()["applications"].values()
            replicas = application["deployments"]["models"]["replicas"]
            pids = [replica["pid"] for replica in replicas if replica["state"] == "RUNNING"]
            ours = {os.getpid(), *pids, *(child.pid for child in psutil.Process().children(recursive=True))}
            addresses = [it.laddr.ip for it in psutil.net_connections() if it.pid in ours and it.status == "LISTEN"]
            print(json.dumps([pids, addresses]), flush=True)
    finally:
        ray.shutdown()


if __name__ == "__main__":
    drive(int(sys.argv[1]), json.loads(sys.argv[2]))
