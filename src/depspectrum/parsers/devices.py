"""Choosing the CPU or a GPU, and keeping jobs on one machine off each other's cards."""

import getpass
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import get_args

import torch
from filelock import FileLock, Timeout

from depspectrum.config.catalogue import Device
from depspectrum.errors import InputError, unknown


def choose_device(wanted: Device) -> torch.device:
    if wanted not in get_args(Device):
        raise InputError(unknown("device", wanted, get_args(Device)))
    if wanted == "cuda" and not torch.cuda.is_available():
        raise InputError("the device is set to cuda, but torch finds no GPU. Use cpu or auto.")
    return torch.device("cuda" if wanted != "cpu" and torch.cuda.is_available() else "cpu")


@contextmanager
def claim_device(wanted: Device) -> Iterator[torch.device]:
    """Snakemake counts GPU jobs, but does not tell a local job which card is its own."""
    device = choose_device(wanted)
    if device.type == "cpu" or torch.cuda.device_count() == 1:
        yield device
        return
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "all").replace("/", "-")
    locks = Path(tempfile.gettempdir()) / f"depspectrum-{getpass.getuser()}" / visible[:100]
    with claim_card(torch.cuda.device_count(), locks) as card, torch.cuda.device(card):
        yield torch.device("cuda", card)


@contextmanager
def claim_card(cards: int, locks: Path) -> Iterator[int]:
    """The card with the fewest jobs. The system frees the seat of a job that is killed."""
    locks.mkdir(parents=True, exist_ok=True)
    seat = 0
    while not _take(lock := FileLock(locks / f"{seat}.lock")):
        seat += 1
    try:
        yield seat % cards
    finally:
        lock.release()


def _take(lock: FileLock) -> bool:
    with suppress(Timeout):
        lock.acquire(blocking=False)
    return lock.is_locked
