"""A server of ours in a process of its own, on a free port of this machine."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager


@contextmanager
def served(*arguments, port=0, start=("-m", "depspectrum"), env=None):
    """The process, with its `url`."""
    quiet = ["--no-browser"] if arguments[0] == "annotate" else []
    command = [sys.executable, *start, *map(str, arguments), "--port", str(port), *quiet]
    with tempfile.TemporaryFile("a+") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | (env or {}))

        def output():
            log.seek(0)
            return log.read()

        try:
            deadline = time.monotonic() + 120
            while not (found := re.search(r"(http://\S+?)/(\?token=\S+)? ", output())):
                assert process.poll() is None, output()
                assert time.monotonic() < deadline, output()
                time.sleep(0.01)
            process.url, process.query = found[1], found[2] or ""
            yield process
        finally:
            process.kill()
            process.wait()
        assert "Traceback" not in output(), output()
