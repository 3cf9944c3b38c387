"""One thread that runs the models, on the sentences of all the requests that are waiting."""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import islice

from depspectrum.data.sentences import Sentence

_WORDS_A_TURN = 2000  # of one request, so that a long one holds up no short one

Annotate = Callable[[Sequence[Sentence]], Iterable[Sentence]]


@dataclass(eq=False)
class _Job:
    kind: Hashable  # jobs of one kind may share a batch
    annotate: Annotate
    waiting: deque[Sentence]
    done: list[Sentence] = field(default_factory=list)
    result: Future[list[Sentence]] = field(default_factory=Future)

    def turn(self) -> list[Sentence]:
        taken, words = [], 0
        while self.waiting and words < _WORDS_A_TURN:
            taken.append(self.waiting.popleft())
            words += len(taken[-1])
        return taken


class Batcher:
    def __init__(self) -> None:
        self._jobs: list[_Job] = []
        self._changed = threading.Condition()
        threading.Thread(target=self._work, daemon=True).start()

    def submit(
        self, kind: Hashable, annotate: Annotate, sentences: Iterable[Sentence]
    ) -> Future[list[Sentence]]:
        job = _Job(kind, annotate, deque(sentences))
        job.result.set_running_or_notify_cancel()
        with self._changed:
            self._jobs.append(job)
            self._changed.notify()
        return job.result

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._jobs)
                together = [job for job in self._jobs if job.kind == self._jobs[0].kind]
                self._jobs = [job for job in self._jobs if job not in together]
            self._run({job: job.turn() for job in together})
            with self._changed:
                self._jobs += (job for job in together if not job.result.done())

    def _run(self, turns: dict[_Job, list[Sentence]]) -> None:
        first = next(iter(turns))
        try:
            parsed = iter(list(first.annotate([x for each in turns.values() for x in each])))
        except Exception as error:
            if len(turns) == 1:
                first.result.set_exception(error)
            else:  # so that only the request at fault fails
                for job, sentences in turns.items():
                    self._run({job: sentences})
            return
        for job, sentences in turns.items():
            job.done += islice(parsed, len(sentences))
            if not job.waiting:
                job.result.set_result(job.done)
