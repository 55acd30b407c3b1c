"""A Dask cluster on loopback, started with the commands that an operator types."""

import contextlib
import os
import socket
import subprocess
import sys

import psutil

from tests.waiting import until

PATIENCE = 120  # seconds; on a loaded machine a worker is slow to start
LOOPBACK_ONLY = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")

# Loaded into each worker, so that a test can tell where a search runs, and when.
SPY = """
import engine

def think(self, request, *more, think=engine.Engine.think):
    with open({path!r}, "a") as file:
        print(request.level, file=file)
    answer = think(self, request, *more)
    open({path!r} + "-ended", "w").close()
    return answer

if not hasattr(engine, "spied_on"):  # Dask runs a preload more than once
    engine.Engine.think, engine.spied_on = think, True
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Dask:
    """One `dask` command."""

    def __init__(self, folder, *arguments):
        folder.mkdir()
        with (folder / "output").open("w") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK_ONLY],
                cwd=folder,
                env=os.environ | {"TMPDIR": str(folder)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self.folder = folder

    @property
    def output(self):
        return (self.folder / "output").read_text()

    @property
    def searches(self):
        """The level of each search that this worker has begun."""
        path = self.folder / "searches"
        return list(map(int, path.read_text().split())) if path.exists() else []

    def forget_searches(self):
        (self.folder / "searches").unlink(missing_ok=True)

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    @contextlib.contextmanager
    def frozen(self):
        psutil.Process(self.process.pid).suspend()
        try:
            yield
        finally:
            psutil.Process(self.process.pid).resume()

    def kill(self):
        """With all that it has started, as when the power fails."""
        if self.process.poll() is None:
            children = self.children()
            self.process.kill()
            for child in children:
                with contextlib.suppress(psutil.NoSuchProcess):
                    child.kill()
        self.process.wait()


class Cluster:
    def __init__(self, folder, protocol="tcp", *options):
        self._folder, self._options = folder, options
        self._protocol, self._port = protocol, free_port()
        self.address = f"{protocol}://127.0.0.1:{self._port}"
        self._started = []

    def start_scheduler(self):
        return self._start("scheduler", "--protocol", self._protocol, "--port", self._port)

    def start_worker(self, preload="", *, nanny=False):
        """With one thread. Unless it has a nanny, the process is the worker itself."""
        script = self._folder / f"preload{len(self._started)}.py"
        script.write_text(SPY.format(path=str(self._next_folder() / "searches")) + preload)
        nannying = "--nanny" if nanny else "--no-nanny"
        return self._start("worker", self.address, "--nthreads=1", nannying, "--preload", script)

    async def listening(self):
        def accepts():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self._port)) == 0

        await until(accepts)

    def close(self):
        for each in self._started:
            each.kill()
            print(each.output)  # shown if the test has failed

    def _next_folder(self):
        return self._folder / f"dask{len(self._started)}"

    def _start(self, *arguments):
        self._started.append(Dask(self._next_folder(), *arguments, *self._options))
        return self._started[-1]
