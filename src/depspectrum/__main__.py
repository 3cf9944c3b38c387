import atexit
import gc
import io
import os
import sys

from depspectrum.common.signals import stop_at_signals


def main() -> None:
    stop_at_signals()  # before the imports, which take long enough to be interrupted
    atexit.register(gc.freeze)  # or each job ends with a second's search of torch for garbage
    gc.set_threshold(700, 10, 1000)  # and importing torch would set off several such searches
    # torch's threads spin while they wait for each other. That pays only if no core is taken.
    if hasattr(os, "getloadavg") and os.getloadavg()[0] >= 1:
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from depspectrum.cli.commands import app
    from depspectrum.cli.messages import plain_messages

    if sys.argv[1:2] == ["step"]:  # their imports would slow every other command
        from depspectrum.cli.steps import steps

        app.add_typer(steps, name="step")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a word's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    with plain_messages():
        app(prog_name="depspectrum")


if __name__ == "__main__":
    main()
