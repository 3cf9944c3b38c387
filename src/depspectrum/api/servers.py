"""The two public functions that answer a browser until they are stopped."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from depspectrum.api import Device, File
from depspectrum.common.errors import InputError

log = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"


def serve(
    *models: File,
    port: int | None = None,
    host: str = LOOPBACK,
    device: Device = "auto",
    trusted: bool = False,
) -> None:
    """Answer UDPipe's REST protocol, and serve a page to try text on. It runs until it is stopped.

    A model's name is that of its folder, and the first is the default. With no `port`, it takes
    the first free one from 8001.
    """
    from depspectrum.models.hub import model_folder
    from depspectrum.models.opening import open_parser
    from depspectrum.serving import server
    from depspectrum.serving.service import Service

    folders = {Path(each).resolve(): Path(each) for each in models}
    names = [folder.name for folder in folders]
    names = [x.name if names.count(x.name) == 1 else f"{x.parent.name}-{x.name}" for x in folders]
    if not names or len(set(names)) < len(names):
        raise InputError("give one model folder or more, and no two of the same name")
    # oneDNN and torch each keep 1,024 kernels, and requests come in ever new shapes.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "128")
    with server.listening(host, port) as bound:
        parsers = (open_parser(model_folder(x), device, trusted) for x in folders.values())
        app = Service(dict(zip(names, parsers, strict=True))).app()
        log.info("serving %s at %s (stop with Ctrl-C)", ", ".join(names), server.address_of(bound))
        server.run(app, bound, host)


def annotate(
    *files: File,
    model: File | None = None,
    out: File | None = None,
    port: int | None = None,
    host: str = LOOPBACK,
    browser: bool = True,
    raw: bool = False,
    lines: bool = False,
    column: str | None = None,
    tiers: Sequence[str] = (),
    trees: Sequence[str] = (),
    trusted: bool = False,
) -> None:
    """Correct trees in the browser while the model learns. It runs until it is stopped.

    The work is kept in the folder `out`, by default NAME.annotated beside the first file. The
    options for reading are those of `depspectrum parse`.
    """
    import secrets
    import threading
    import webbrowser

    from depspectrum.models.annotating.documents import Reading
    from depspectrum.models.hub import model_folder
    from depspectrum.serving import server
    from depspectrum.serving.editing.app import EditorApp
    from depspectrum.serving.editing.session import editing
    from depspectrum.serving.guard import is_loopback

    if not files:
        raise InputError("name a file to annotate")
    token = None if is_loopback(host) else secrets.token_urlsafe(24)
    folders = Path(out) if out else None, model_folder(Path(model)) if model else None
    reading = Reading(None, raw, lines, column, tiers)
    with (
        server.listening(host, port) as bound,
        editing(list(map(Path, files)), *folders, trees, reading, trusted) as editor,
    ):
        address = server.address_of(bound, token)
        log.info(
            "your work is saved in %s. Open %s (stop with Ctrl-C)", editor.folder.path, address
        )
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run(EditorApp(editor).app(), bound, host, token)
