"""UDPipe 1 as three commands. Its Python package has no command line of its own."""

import sys
from pathlib import Path

from ufal import udpipe


def read(path: str) -> udpipe.Sentences:
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(Path(path).read_text(encoding="utf-8"))
    sentence, error = udpipe.Sentence(), udpipe.ProcessingError()
    while reader.nextSentence(sentence, error):
        sentences.push_back(sentence)
        sentence = udpipe.Sentence()
    stop_at(error)
    return sentences


def train(tags: str, train: str, dev: str, model: str, tagger: str, parser: str) -> None:
    error, data = udpipe.ProcessingError(), (read(train), read(dev))
    words = (word for sentence in data[0] for word in sentence.words)
    if any((word.head == 0) != (word.deprel == "root") for word in words):
        parser += ";single_root=0"  # which it can enforce only with the bare label `root`
    if tags == "gold":  # it will be given these, and no features
        tagger, parser = "none", f"{parser};embedding_feats=0"
    trained = udpipe.Trainer.train("morphodita_parsito", *data, "none", tagger, parser, error)
    stop_at(error)
    Path(model).write_bytes(trained)


def parse(tags: str, model: str, source: str, out: str) -> None:
    loaded, error = udpipe.Model.load(model), udpipe.ProcessingError()
    if loaded is None:
        sys.exit(f"{model} is not a UDPipe model")
    usual = udpipe.Pipeline.DEFAULT
    tagger = udpipe.Pipeline.NONE if tags == "gold" else usual
    pipeline = udpipe.Pipeline(loaded, "conllu", tagger, usual, "conllu")
    parsed = pipeline.process(Path(source).read_text(encoding="utf-8"), error)
    stop_at(error)
    Path(out).write_text(parsed, encoding="utf-8")


def version() -> None:
    current = udpipe.Version.current()
    print(f"UDPipe {current.major}.{current.minor}.{current.patch}")


def stop_at(error: udpipe.ProcessingError) -> None:
    if error.occurred():
        sys.exit(error.message)


if __name__ == "__main__":
    {"train": train, "parse": parse, "version": version}[sys.argv[1]](*sys.argv[2:])
