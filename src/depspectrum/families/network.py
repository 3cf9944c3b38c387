"""Our own networks: graph, second-order and Stack-Pointer."""

from dataclasses import replace

from depspectrum.config.networks import NetworkSettings
from depspectrum.errors import InputError
from depspectrum.families.contract import Outcome, Place, Task
from depspectrum.families.learning import fit
from depspectrum.parsers.folder import load_network
from depspectrum.parsers.network import Network
from depspectrum.parsers.rank import effective_ranks
from depspectrum.parsers.transfer import continued
from depspectrum.paths import ModelFolder


def train(settings: NetworkSettings, task: Task) -> Outcome:
    data = task.data
    if task.start_from:
        network = continued(settings, data.train, task.start_from.path)
    elif settings.few_shot:
        raise InputError("`training.few_shot` needs a model to start from. Give one, or unset it.")
    else:
        network = Network.untrained(settings, data.train, data.vectors)
    dev = [] if settings.few_shot else data.dev
    outcome = fit(network.to(task.place.device), network, task, dev)
    if outcome.history:
        network.calibrate(dev)
    if network.encoder.transformer:
        network.encoder.transformer.merge_rows()
        network.encoder.transformer.remembered.clear()
    has_vectors = network.vocabulary.vector_size is not None
    return replace(outcome, has_vectors=has_vectors, effective_ranks=effective_ranks(network))


def load(settings: NetworkSettings, folder: ModelFolder, place: Place) -> Network:
    return load_network(folder.path).to(place.device)
