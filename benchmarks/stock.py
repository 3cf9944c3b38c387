"""Stock SuPar 1.1.4, set up to match one of our graph models."""

import os
from pathlib import Path
from typing import Any

from depspectrum.config.parsers import GraphSettings
from depspectrum.data.downloads import encoder_folder
from depspectrum.paths import DataFolder

os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # SuPar stores its parsers as pickles


def build(settings: GraphSettings, data: DataFolder, path: Path) -> Any:
    from supar import BiaffineDependencyParser

    inputs, training = settings.inputs, settings.training
    if inputs.transformer:
        bert = str(encoder_folder(inputs.transformer.source))
        encoder = {"encoder": "bert", "bert": bert, "feat": [], "encoder_dropout": 0.1}
    else:
        encoder = {
            "encoder": "lstm",
            "feat": ["tag", "char"],
            "n_lstm_layers": settings.encoder.layers,
            "n_lstm_hidden": settings.encoder.hidden,
        }
    return BiaffineDependencyParser.build(
        str(path),
        build=True,
        checkpoint=False,
        train=str(data.part("train")),
        embed=None,
        unk=None,
        n_arc_mlp=settings.decoder.arc_size,
        n_rel_mlp=settings.decoder.label_size,
        lr=training.lr,
        mu=training.betas[0],
        nu=training.betas[1],
        eps=training.eps,
        weight_decay=training.weight_decay,
        clip=training.clip,
        decay=training.decay,
        decay_steps=training.decay_steps,
        partial=False,
        punct=False,
        tree=True,
        proj=False,
        **encoder,
    )


def train_and_parse(settings: GraphSettings, data: DataFolder, seed: int, out: Path) -> Path:
    """Train with SuPar's own loop, and return its parse of the test set."""
    import torch
    from supar import BiaffineDependencyParser

    torch.manual_seed(seed)
    model, predictions = out / "model", out / "predictions.conllu"
    train, dev = str(data.part("train")), str(data.part("dev"))
    # SuPar insists on a test set while it trains, so it gets dev twice.
    build(settings, data, model).train(
        train,
        dev,
        dev,
        epochs=settings.training.epochs,
        patience=settings.training.patience,
        tree=True,
        verbose=False,
    )
    parser = BiaffineDependencyParser.load(str(model))
    parser.predict(str(data.part("test")), pred=str(predictions), verbose=False)
    return predictions
