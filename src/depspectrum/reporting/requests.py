"""How many requests a study has still to make of its language models."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from depspectrum.config.language_models import LanguageModelSettings
from depspectrum.errors import InputError
from depspectrum.plan import Plan, RunKey
from depspectrum.plan.kinds import Score
from depspectrum.plan.state import State
from depspectrum.prompting.cache import reply_file
from depspectrum.prompting.endpoint import Remote
from depspectrum.prompting.prompt import conversation, draw_examples
from depspectrum.records import RunRecord
from depspectrum.reporting.wording import listed


def requests(plan: Plan, state: State, runs: Mapping[RunKey, RunRecord | None]) -> Iterator[str]:
    """Prompts that are alike count once, and not at all if an endpoint's reply is kept already."""
    tests = [(run, run.treebank) for run, record in runs.items() if record is None]
    tests += [
        (each.run, each.target)
        for each in plan.transfers()
        if not state.is_up_to_date(Score(each.run, each.target).predictor)
    ]
    models = {n: m for n, m in plan.models.items() if isinstance(m.settings, LanguageModelSettings)}
    waiting: dict[str, set[Path]] = {name: set() for name in models}
    unknown, problems = set(), set()
    for run, target in (test for test in tests if test[0].model in models):
        settings = models[run.model].on(run.treebank)
        own, tested = state.today.split(run.treebank, "dev"), state.today.split(target, "test")
        assert isinstance(settings, LanguageModelSettings)
        if own is None or tested is None:
            unknown.add(run.treebank if own is None else target)
            continue
        remote = settings.endpoint and Remote(settings.endpoint, settings.prompt.max_tokens)
        own_weights = settings.training or models[run.model].start_from
        identity = remote.identity if remote else run if own_weights else run.model
        examples = draw_examples(own, settings.prompt, run.seed)
        prompts = (conversation(each, examples, settings.prompt.scheme) for each in tested)
        files = (reply_file(plan.layout.replies, identity, prompt) for prompt in prompts)
        waiting[run.model].update(new := [file for file in files if not file.exists()])
        try:
            if remote and new:
                remote.key()
        except InputError as error:
            problems.add(f"Problem: {error}")
    if not models:
        return
    total = sum(map(len, waiting.values()))
    if unknown:
        yield f"Requests: unknown for {listed(sorted(unknown), 3)} until `depspectrum run splits`."
    if total or not unknown:
        yield f"Requests: {total:,} to make{' for the rest' * bool(unknown)}."
    for name, files_to_make in waiting.items():
        if files_to_make:
            place = "local" if models[name].settings.pretrained else "endpoint"
            yield f"  {len(files_to_make):>9,}  {name}  ({place})"
    yield from sorted(problems)
