"""Several workers: their supervisor, and how they come to have the same configuration."""

import hashlib
import multiprocessing
import os
import pickle
import signal
import socket
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import uvicorn
from prometheus_client import multiprocess
from uvicorn.supervisors import Multiprocess

from guard.config import Config
from guard.core.errors import GuardError


@dataclass(frozen=True)
class SharedConfig:
    """Only the supervisor reads the user's files. It offers what it read, and workers accept it once it is warm.

    A worker starts from what was last accepted, whatever has become of those files since.
    """

    folder: Path
    """A private one, since the configuration may hold the store's password."""
    origin: Path
    """Where the files that the configuration names are found."""

    def offer(self, read: Callable[[], Config]) -> None:
        """A failure is passed on too, since workers are the ones that log and count reloads."""
        offered: Config | GuardError
        try:
            offered = self._self_contained(read())
        except Exception as error:
            offered = GuardError(str(error))
        self._write("offered", pickle.dumps(offered))

    def offered(self) -> Config:
        offered = self._load("offered")
        if isinstance(offered, GuardError):
            raise offered
        return offered

    def accept(self, config: Config) -> None:
        self._write("accepted", pickle.dumps(config))

    def accepted(self) -> Config:
        config = self._load("accepted")
        assert isinstance(config, Config)
        return config

    def has_other_policies(self, config: Config) -> bool:
        """Whether a worker that started from `config` may have missed a reload that the others were busy with."""
        offered = self._load("offered")
        return isinstance(offered, Config) and list(offered.policies.items()) != list(config.policies.items())

    def _self_contained(self, config: Config) -> Config:
        """With copies of its calibration files. It is built first, so that an error names the user's own file."""
        config.build_policies()
        config = config.model_copy(deep=True)
        sections = [value for policy in config.policies.values() for _, value in policy if isinstance(value, dict)]
        entries: list[Any] = [entry for section in sections for entry in section.values()]
        for entry in entries:
            if isinstance(entry, dict) and entry.get("calibration"):
                content = (self.origin / entry["calibration"]).read_bytes()
                entry["calibration"] = str(self._write(f"{hashlib.sha256(content).hexdigest()}.json", content))
        return config

    def _load(self, name: str) -> Config | GuardError:
        loaded: Config | GuardError = pickle.loads((self.folder / name).read_bytes())
        return loaded

    def _write(self, name: str, content: bytes) -> Path:
        draft = self.folder / uuid.uuid4().hex
        draft.write_bytes(content)
        return draft.replace(self.folder / name)


class Supervisor(Multiprocess):
    """It keeps SIGHUP blocked, so that each worker is born with it blocked and cannot die of an early one."""

    def __init__(self, settings: uvicorn.Config, listener: socket.socket, before_reload: Callable[[], None]) -> None:
        super().__init__(settings, [listener])
        self._before_reload = before_reload

    def handle_signals(self) -> None:
        if hasattr(signal, "SIGHUP") and signal.SIGHUP in signal.sigpending():
            self.signal_queue.append(signal.sigwait({signal.SIGHUP}))
        super().handle_signals()

    def handle_hup(self) -> None:
        """Workers reload their policies, where uvicorn would restart them."""
        self._before_reload()
        for process in self.processes:
            if process.pid and process.exitcode is None:
                os.kill(process.pid, signal.SIGHUP)

    def keep_subprocess_alive(self) -> None:
        before = {process.pid for process in self.processes}
        for process in self.processes:
            # While we hold the worker's end of the pipe, a health check waits out its timeout if the worker dies.
            process.child_conn.close()
        super().keep_subprocess_alive()
        for pid in before - {process.pid for process in self.processes}:
            multiprocess.mark_process_dead(pid)  # type: ignore[no-untyped-call]

    def terminate_all(self) -> None:
        """The port closes too, or new clients would wait on it until the workers have drained."""
        super().terminate_all()
        for listener in self.sockets:
            listener.close()


def stop_with_supervisor() -> None:
    """Drain and exit if the supervisor dies, which a worker would otherwise outlive, holding the port."""

    def watch() -> None:
        if supervisor := multiprocessing.parent_process():
            supervisor.join()
            os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, name="guard-supervisor-watch", daemon=True).start()
