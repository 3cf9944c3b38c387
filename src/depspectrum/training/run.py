"""One run, from data to records. Trials, seeded runs and `depspectrum train` share it."""

import hashlib
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from depspectrum.config.catalogue import SMALL_WEIGHTS_MB, Device, KeepWeights
from depspectrum.config.parsers import ParserSettings
from depspectrum.data.downloads import encoder_folder
from depspectrum.data.sentences import Sentence, read_sentences, write_sentences
from depspectrum.data.splits import describe
from depspectrum.data.training_data import TrainingData
from depspectrum.errors import InputError
from depspectrum.files import files_under, remove, sha256, write_text
from depspectrum.parsers.annotation import Wishes
from depspectrum.parsers.devices import claim_device
from depspectrum.parsers.folder import save_network
from depspectrum.parsers.network import Network
from depspectrum.parsers.parser import annotate_in_chunks
from depspectrum.parsers.rank import effective_ranks
from depspectrum.parsers.transfer import continued
from depspectrum.paths import ModelFolder, RunFolder
from depspectrum.records import Epoch, RunRecord
from depspectrum.training import provenance
from depspectrum.training.checkpoints import Checkpoint
from depspectrum.training.loop import Trainer

log = logging.getLogger(__name__)

LOCK_WAIT_SECONDS = 30  # a preempted job's first copy may still be shutting down


@dataclass(frozen=True)
class Run:
    network: Network
    record: RunRecord
    dev: list[Sentence]

    def predict(self, test: Path, out: Path, examine: bool) -> None:
        self._require_weights()
        wishes = Wishes(confidence=examine, examine=examine)
        write_sentences(out, annotate_in_chunks(self.network, read_sentences(test), wishes))

    def save(self, folder: Path) -> None:
        self._require_weights()
        self.network.calibrate(self.dev)
        save_network(self.network, folder)

    def keep_or_discard(self, folder: Path, keep: KeepWeights) -> None:
        megabytes = sum(weight.nbytes for weight in self.network.state_dict().values()) / 1e6
        if keep == "all" or (keep == "small" and megabytes < SMALL_WEIGHTS_MB):
            self.save(folder)
        else:
            remove(folder)  # an earlier run's model would pass for this one's

    def _require_weights(self) -> None:
        if self.record.best is None:
            raise InputError("training diverged in its first epoch. Lower `training.lr`.")


@contextmanager
def trained(
    settings: ParserSettings,
    data: TrainingData,
    seed: int,
    out: RunFolder,
    device: Device,
    checkpoint_seconds: float,
    start_from: Path | None = None,
) -> Iterator[Run]:
    """Train, or resume. The folder stays locked, and its checkpoint kept, until the block ends."""
    with _sole_writer(out), claim_device(device) as claimed, flushing_denormals():
        started = time.perf_counter()
        torch.manual_seed(seed)
        if start_from:
            network = continued(settings, data.train, start_from)
        else:
            network = Network.untrained(settings, data.train, data.vectors)
        origin = sha256(ModelFolder(start_from).weights) if start_from else None
        trainer = Trainer(network.to(claimed), data.train, data.dev, seed)
        log.info("training on %d sentences, on the %s", len(data.train), claimed.type.upper())
        setup_seconds = time.perf_counter() - started
        stamp = _stamp(settings, data, seed, origin)
        trainer.fit(Checkpoint(out.checkpoint, stamp, checkpoint_seconds))
        if network.encoder.transformer:
            network.encoder.transformer.merge_rows()
            network.encoder.transformer.remembered.clear()
        record = RunRecord(
            settings=settings.model_dump(mode="json"),
            seed=seed,
            status="diverged" if trainer.diverged else "finished",
            given=settings.inputs.in_words(has_vectors=network.vocabulary.vector_size is not None),
            parameters=sum(parameter.numel() for parameter in trainer.parameters.values()),
            effective_ranks=effective_ranks(network),
            train=describe(data.train),
            dev=describe(data.dev),
            started_from=origin,
            history=trainer.history,
            resumed_after=trainer.resumed_after,
            seconds=setup_seconds + sum(epoch.seconds for epoch in trainer.history),
            peak_memory_mb=provenance.peak_memory_mb(),
            hardware=provenance.hardware(claimed),
            threads=torch.get_num_threads(),
            versions=provenance.versions(),
            finished_at=datetime.now(UTC).replace(microsecond=0),
        )
        del trainer  # the optimiser's state is twice the size of the network
        if (best := record.best) and data.dev:
            log.info("best dev LAS %.2f, in epoch %d", best.dev_las, best.epoch)
        yield Run(network, record, data.dev)
        _write_history(record.history, out.history)
        record.write(out.record)
        remove(out.checkpoint)


@contextmanager
def _sole_writer(out: RunFolder) -> Iterator[None]:
    out.path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out.lock)
    try:
        lock.acquire(timeout=LOCK_WAIT_SECONDS)
    except Timeout:
        raise InputError(
            f"another job is training in {out.path}. Let it end, or stop it."
        ) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def flushing_denormals() -> Iterator[None]:
    """Adam's moments for rare words decay to numbers under 1e-38, on which a CPU is very slow."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def _stamp(settings: ParserSettings, data: TrainingData, seed: int, origin: str | None) -> str:
    facts: list[object] = [settings.as_argument(), seed, describe(data.train), describe(data.dev)]
    if origin:
        facts.append(origin)
    elif transformer := settings.inputs.transformer:
        # Sizes and times stand in for hashing gigabytes.
        files = files_under(encoder_folder(transformer.source))
        facts += [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    digest = hashlib.sha256(repr(facts).encode())
    if data.vectors:
        digest.update("\n".join(data.vectors.words).encode())
        digest.update(data.vectors.values.data)
    return digest.hexdigest()


def _write_history(history: list[Epoch], path: Path) -> None:
    rows = [",".join("" if v is None else f"{v:.6g}" for _, v in epoch) for epoch in history]
    write_text(path, "\n".join([",".join(Epoch.model_fields), *rows]) + "\n")
