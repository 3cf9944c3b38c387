"""How fast `annotate` opens and answers, and `serve`'s memory under 16 clients, on one core.

python -m benchmarks.serving path/to/model path/to/UD_Wolof-WTB
"""

import argparse
import os
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
import requests

import depspectrum
from benchmarks.samples import Sample
from depspectrum.data.formats.conllu import write_sentences
from depspectrum.data.sentences import Sentence
from tests.support.served import served

BATCH, CORRECTIONS, CLIENTS, ROUNDS, REQUESTS = 5000, 200, 16, 5, 320


def answer_times(url: str, places: list[list[object]]) -> str:
    rng, times = random.Random(0), []
    for file, name, *_ in places[-CORRECTIONS:]:
        seen = requests.post(f"{url}/api/open", json={"file": file, "name": name}).json()
        forms = [word["form"] for word in seen["words"]]
        word, head = rng.sample(range(1, len(forms) + 1), 2) if forms[1:] else (1, 0)
        change = {"file": file, "name": name, "version": seen["version"], "forms": forms}
        change |= {"action": "set", "word": word, "column": "HEAD", "value": str(head)}
        started = time.perf_counter()
        requests.post(f"{url}/api/change", json=change).raise_for_status()
        times.append(1000 * (time.perf_counter() - started))
    return "median {:.0f} ms, 95th percentile {:.0f} ms".format(*np.percentile(times, [50, 95]))


def annotate(model: Path, pool: list[Sentence], scratch: Path) -> None:
    text = "\n\n".join(each.surface for each in islice(cycle(pool), BATCH))
    (batch := scratch / "batch.txt").write_text(text, encoding="utf-8")
    write_sentences(trees := scratch / "trees.conllu", pool[:1000])
    for label, files in {
        "new": [batch],
        "again": [batch],
        "while it trains": [batch, trees],
    }.items():
        started = time.perf_counter()
        with served("annotate", *files, "--model", model) as server:

            def status(url: str = server.url) -> dict[str, object]:
                return requests.get(f"{url}/api/status").json()

            status()
            listed = requests.get(f"{server.url}/api/sentences").json()
            file, name = listed["next"]
            requests.post(f"{server.url}/api/open", json={"file": file, "name": name})
            opened = time.perf_counter() - started
            while status()["model"] != "ready":
                time.sleep(0.05)
            ready = time.perf_counter() - started
            places = [each for each in listed["sentences"] if not each[0]]
            for file, name, *_ in places[:50] if trees in files else ():
                seen = requests.post(f"{server.url}/api/open", json={"file": file, "name": name})
                change = {"action": "accept", "forms": [], "version": seen.json()["version"]}
                requests.post(
                    f"{server.url}/api/change", json=change | {"file": file, "name": name}
                )
            time.sleep(10 * (trees in files))
            times = answer_times(server.url, places)
            assert status()["training"] == (trees in files)
        print(f"{label}: {len(places):,} sentences open in {opened:.1f} s.", end=" ")
        print(f"The model is ready in {ready:.1f} s. {times}")


def serve(model: Path, pool: list[Sentence]) -> None:
    texts = [" ".join(x.surface for x in pool[n : n + 5]) for n in range(ROUNDS * REQUESTS)]
    parser = depspectrum.load(model)
    expected = ["".join(map(str, parser.parse_text(text))) for text in texts[:REQUESTS]]
    with served("serve", model) as server, ThreadPoolExecutor(CLIENTS) as clients:

        def ask(text: str) -> str:
            fields = {"data": text, "tokenizer": "", "tagger": "", "parser": ""}
            return requests.post(f"{server.url}/process", data=fields).json()["result"]

        for start in range(0, len(texts), REQUESTS):
            started = time.perf_counter()
            found = list(clients.map(ask, texts[start : start + REQUESTS]))
            rate = REQUESTS / (time.perf_counter() - started)
            megabytes = psutil.Process(server.pid).memory_info().rss / 1e6
            same = "" if start else f", {sum(map(str.__eq__, found, expected))} as parse gives them"
            print(f"{REQUESTS} requests: {rate:.0f} a second, {megabytes:.0f} MB{same}")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model", type=Path)
    options.add_argument("treebank", type=Path)
    given = options.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # which the servers inherit
    sample = Sample.shuffled(given.treebank)
    with tempfile.TemporaryDirectory() as scratch:
        annotate(given.model, sample.pool, Path(scratch))
    serve(given.model, [*sample.pool, *sample.dev, *sample.test])


if __name__ == "__main__":
    main()
