"""LiteLLM and UQLM, each in its own environment under .bench/, kept from calling any other host."""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import httpx

from guard.inference import InferenceSettings
from guard.inference.hub import fetch
from tests.support.servers import until

ROOT = Path(__file__).parents[2]
# UQLM holds NumPy below 2, which newer releases of pyarrow refuse.
REQUIREMENTS = {"litellm": ["litellm==1.114.1"], "uqlm": ["uqlm==0.6.7", "langchain-openai", "pyarrow<22"]}
KEY = f"sk-{secrets.token_hex(32)}"
"""LiteLLM does not start without one."""
_QUIET = {
    "LITELLM_MASTER_KEY": KEY,
    # LiteLLM otherwise fetches these files from GitHub.
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_MODE": "PRODUCTION",
    "LANGSMITH_TRACING": "false",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "TOKENIZERS_PARALLELISM": "false",
    "no_proxy": "127.0.0.1,localhost",
}


def installed(name: str) -> Path:
    """The folder of a peer's programs. It is installed if it is not there in the wanted version."""
    folder, wanted = ROOT / ".bench" / name, " ".join(REQUIREMENTS[name])
    stamp = folder / "requirements"
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing {wanted} in {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pip = [folder / "bin/pip", "install", "--quiet", "-c", ROOT / "constraints.txt"]
        subprocess.run([*pip, *REQUIREMENTS[name]], check=True)
        if name == "litellm":
            subprocess.run([*pip, *_proxy_extra(folder)], check=True)
        stamp.write_text(wanted)
    return folder / "bin"


def _proxy_extra(folder: Path) -> list[str]:
    """What `litellm[proxy]` adds, less the commercial add-on, which a relay does not use."""
    (package,) = distributions(name="litellm", path=[str(path) for path in folder.glob("lib/*/site-packages")])
    extra = "extra == 'proxy'"
    listed = [line for line in package.requires or () if extra in line and not line.startswith("litellm-enterprise")]
    return [line.removesuffix(f" ; {extra}").removesuffix(f" and {extra}") for line in listed]


@contextmanager
def _environment() -> Iterator[dict[str, str]]:
    """None of the user's keys or settings, and a proxy that refuses whatever a peer might still try to fetch."""
    with tempfile.TemporaryDirectory() as home, socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        yield _QUIET | {"PATH": os.environ["PATH"], "HOME": home, "http_proxy": proxy, "https_proxy": proxy}


@contextmanager
def litellm(upstream: str) -> Iterator[tuple[str, int]]:
    """A LiteLLM proxy with one worker, no database and no callbacks: its URL and process id."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    url, program = f"http://127.0.0.1:{port}", installed("litellm") / "litellm"
    route = {"model_name": "m", "litellm_params": {"model": "openai/m", "api_base": upstream, "api_key": "none"}}
    with _environment() as env, tempfile.TemporaryFile("w+") as log:
        Path(env["HOME"], "config.yaml").write_text(json.dumps({"model_list": [route]}))
        flags = ["--config", "config.yaml", "--host", "127.0.0.1", "--port", str(port), "--telemetry", "False"]
        with subprocess.Popen([program, *flags], cwd=env["HOME"], env=env, stdout=log, stderr=log) as process:

            def alive() -> bool:
                if process.poll() is not None:
                    log.seek(0)
                    raise SystemExit(f"LiteLLM stopped:\n{log.read()[-2000:]}")
                with suppress(httpx.TransportError):
                    return httpx.get(f"{url}/health/liveliness", trust_env=False, verify=False).is_success
                return False

            try:
                until(alive, 600)
                yield url, process.pid
            finally:
                process.kill()


def uqlm(job: str, **arguments: Any) -> Any:
    """Runs a function of uqlm_side.py with our NLI model, and returns its result."""
    command = [installed("uqlm") / "python", "-P", Path(__file__).with_name("uqlm_side.py"), job]
    given = json.dumps({"model": str(fetch(InferenceSettings().nli_model)), **arguments})
    with _environment() as env:
        done = subprocess.run(command, input=given, cwd=env["HOME"], env=env, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"UQLM stopped:\n{done.stderr[-2000:]}")
    return json.loads(done.stdout.splitlines()[-1])
