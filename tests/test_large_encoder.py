"""A frozen encoder: whether it knows a language, its words' ends, and its rounded products."""

from types import SimpleNamespace

import pytest
import torch
from tokenizers import Tokenizer, models, trainers
from torch import nn

from depspectrum.advice.large_encoder import judged
from depspectrum.config.sources import Source
from depspectrum.data.formats.conllu import read_sentences
from depspectrum.models.networks.inputs.transformer import pooled
from depspectrum.models.networks.kernels import int8
from tests.support import toy


@pytest.mark.parametrize("is_known", [True, False])
def test_an_encoder_knows_the_language_that_its_vocabulary_was_made_from(write, tmp_path, is_known):
    sentences = list(read_sentences(write(toy.treebank(30))))
    words = [form for sentence in sentences for form in sentence.forms]
    vocabulary = Tokenizer(models.BPE(unk_token="?"))
    trainer = trainers.BpeTrainer(special_tokens=["?"], show_progress=False)
    vocabulary.train_from_iterator(words if is_known else "".join(words), trainer)
    vocabulary.save(str(tmp_path / "tokenizer.json"))
    verdict = judged(sentences, Source(path=tmp_path))
    assert verdict.is_known == is_known
    assert ("does not know" in verdict.reason) != is_known


def test_an_encoder_that_is_out_of_reach_is_not_tried(tmp_path):
    verdict = judged([], Source(path=tmp_path / "gone"))
    assert (verdict.is_known, "out of reach" in verdict.reason) == (False, True)


def test_the_ends_of_a_word_are_its_first_and_last_piece():
    pieces = SimpleNamespace(places=torch.tensor([0, 1, 2, 3, 5]), offsets=torch.tensor([0, 1, 4]))
    assert pooled(torch.arange(6.0)[:, None], pieces, "ends").tolist() == [[0, 0], [1, 3], [5, 5]]


class Encoder(nn.Module):
    config = SimpleNamespace(vocab_size=64)

    def __init__(self, outlier):
        super().__init__()
        self.table, self.layer = nn.Embedding(64, 384), nn.Linear(384, 384)
        self.table.weight.data[:, 0], self.layer.weight.data[:, 0] = outlier, 0

    def forward(self, input_ids):
        return SimpleNamespace(last_hidden_state=self.layer(self.table(input_ids)))


@pytest.mark.skipif(not int8.weight_levels(), reason="this processor has no exact 8-bit products")
@pytest.mark.parametrize(("outlier", "is_rounded"), [(1, True), (200, False)])
def test_it_is_rounded_only_where_that_changes_little_and_alike_in_any_batch(outlier, is_rounded):
    torch.manual_seed(0)
    encoder, pieces = Encoder(outlier), torch.arange(64).view(2, 32)
    exact = encoder(pieces).last_hidden_state
    int8.freeze(encoder, may_round=True)
    found = encoder(pieces).last_hidden_state
    assert bool(encoder.layer.rounded) == is_rounded
    assert (found - exact).norm() < 0.02 * exact.norm()
    torch.testing.assert_close(encoder(pieces[:1, :3]).last_hidden_state, found[:1, :3])
