"""A language model on this machine: its greedy replies, and fine-tuning it on the right ones."""

import hashlib
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from depspectrum.config.language_models import FineTuning, Local, Prompt
from depspectrum.data.checks import whole_trees
from depspectrum.data.sentences import Sentence
from depspectrum.errors import InputError, needing_extra
from depspectrum.files import sizes_and_times
from depspectrum.hashes import pretrained_hashes
from depspectrum.parsers import fast_path
from depspectrum.parsers.batches import padded
from depspectrum.parsers.engine import Learner
from depspectrum.parsers.pieces import load_tokenizer
from depspectrum.parsers.transformer import NO_HUB_KERNELS, half_precision
from depspectrum.prompting.cache import Keep
from depspectrum.prompting.prompt import Conversation, answer, conversation
from depspectrum.records import Reply

log = logging.getLogger(__name__)

_NO_TARGET = -100


class LocalModel:
    """Its weights are loaded on first use, so that cached replies need none."""

    def __init__(self, settings: Local, prompt: Prompt, folder: Path, device: torch.device) -> None:
        self.settings, self.prompt, self.folder, self.device = settings, prompt, folder, device
        self.half_type = half_precision(settings.precision, device)
        self.tokenizer = load_tokenizer(folder)
        if not self.tokenizer.chat_template:
            raise InputError(f"{folder} has no chat template. Use an instruction-tuned model.")
        self.changes = ""  # the hash of the weights that were trained since it was loaded

    @property
    def identity(self) -> object:
        return [self._files, *self._options]

    @property
    def version_1_identity(self) -> object:
        return [sizes_and_times(self.folder), *self._options]

    @property
    def batch_sentences(self) -> int:
        return self.settings.batch_sentences

    @cached_property
    def _files(self) -> dict[str, str]:
        return pretrained_hashes(self.folder)

    @property
    def _options(self) -> list[object]:
        return [self.changes, str(self.half_type), self.prompt.max_tokens]

    @cached_property
    def model(self) -> Any:
        return self.load(self.half_type or torch.float32)

    @property
    def positions(self) -> int:
        return getattr(self.model.config.get_text_config(), "max_position_embeddings", 1 << 20)

    def load(self, dtype: torch.dtype) -> Any:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            model = transformers.AutoModelForCausalLM.from_pretrained(
                self.folder, dtype=dtype, **NO_HUB_KERNELS
            )
        except (OSError, ValueError, SafetensorError) as error:
            raise InputError(f"{self.folder} is not a language model's folder: {error}") from None
        return model.to(self.device)

    def text(self, messages: Conversation) -> str:
        """A word that spells a special token is broken, so that it stays a word."""
        plain = [{**message, "content": self._defused(message["content"])} for message in messages]
        asking = messages[-1]["role"] == "user"
        return self.tokenizer.apply_chat_template(
            plain, tokenize=False, add_generation_prompt=asking
        )

    def encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False)

    def reply(self, conversations: Sequence[Conversation], keep: Keep) -> None:
        prompts = [self.encode(self.text(each)) for each in conversations]
        waiting = sorted(range(len(prompts)), key=lambda index: len(prompts[index]))
        most = self.prompt.max_tokens or self.positions
        while waiting:
            # Those that the context cuts short go alone, so that none cuts another short.
            batch = waiting[: self.settings.batch_sentences]
            batch = [i for i in batch if len(prompts[i]) + most <= self.positions] or batch[:1]
            del waiting[: len(batch)]
            room = min(most, self.positions - len(prompts[batch[-1]]))
            replies = self._generate([prompts[index] for index in batch], room)
            for index, reply in zip(batch, replies, strict=True):
                keep(index, reply)

    def write(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _defused(self, text: str) -> str:
        for token in self._special_tokens:
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return text

    @cached_property
    def _special_tokens(self) -> list[str]:
        return [
            each.content for each in self.tokenizer.added_tokens_decoder.values() if each.special
        ]

    def _generate(self, prompts: list[list[int]], room: int) -> list[Reply]:
        if room < 1:
            return [Reply(text="", cut_off=True)] * len(prompts)
        ends = self.model.generation_config.eos_token_id
        ends = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        ids = padded([prompt[::-1] for prompt in prompts], self.device, fill=-1).flip(1)
        generated = self.model.eval().generate(
            input_ids=ids.clamp(min=0),
            attention_mask=(ids >= 0).long(),
            max_new_tokens=room,
            do_sample=False,
            repetition_penalty=1.0,  # some models bring one, and JSON repeats itself
            eos_token_id=sorted(ends),
            pad_token_id=min(ends),
        )
        rows = generated[:, ids.shape[1] :].tolist()
        texts = self.tokenizer.batch_decode(rows, skip_special_tokens=True)
        return [
            Reply(text=t, cut_off=row[-1] not in ends) for t, row in zip(texts, rows, strict=True)
        ]


@dataclass(frozen=True, slots=True)
class Lesson:
    prompt: list[int]
    answer: list[int]

    @property
    def tokens(self) -> int:
        return len(self.prompt) + len(self.answer)

    @property
    def targets(self) -> int:
        return len(self.answer)


class Student(Learner[Lesson]):
    """It learns the reply to the prompt without examples, and not the prompt."""

    def __init__(self, local: LocalModel, settings: FineTuning) -> None:
        super().__init__()
        self.local, self.settings = local, settings
        if lora := settings.lora:
            with needing_extra("llm"):
                import peft

            adapters = peft.LoraConfig(
                r=lora.rank,
                lora_alpha=lora.alpha,
                lora_dropout=lora.dropout,
                target_modules="all-linear",
            )
            self.model: Any = peft.get_peft_model(local.model, adapters)
        else:  # in half precision, Adam's small updates would vanish
            self.model = local.model = local.load(torch.float32)
        if fast_path.suits(next(self.model.parameters())):
            # Activations are computed twice and not kept, so that it fits a smaller card.
            self.model.gradient_checkpointing_enable(
                gradient_checkpointing_kwargs={"use_reentrant": False}
            )

    @property
    def schedule(self) -> FineTuning:
        return self.settings

    @property
    def half_type(self) -> torch.dtype | None:
        return self.local.half_type

    def pretrained_parameters(self) -> Iterable[nn.Parameter]:
        return self.parameters()

    def examples(self, train: Sequence[Sentence], dev: Sequence[Sentence]) -> list[Lesson]:
        lessons = list(map(self._lesson, whole_trees(train, need_tags=True)))
        fitting = [lesson for lesson in lessons if lesson.tokens <= self.local.positions]
        if not fitting:
            raise InputError("no training sentence fits in this language model's context")
        if skipped := len(lessons) - len(fitting):
            log.warning("skipped %d sentences that are too long for the model's context", skipped)
        return fitting

    def loss(self, examples: Sequence[Lesson]) -> Tensor:
        # Padding comes last, where causal attention never looks, so it needs no mask.
        ids = padded([each.prompt + each.answer[:-1] for each in examples], self.device)
        first = min(len(each.prompt) for each in examples)
        wanted = [[_NO_TARGET] * (len(each.prompt) - first) + each.answer for each in examples]
        targets = padded(wanted, self.device, _NO_TARGET)
        with torch.autocast(self.device.type, self.half_type, enabled=self.half_type is not None):
            output = self.model(input_ids=ids, logits_to_keep=targets.shape[1], use_cache=False)
        scores = output.logits[:, -targets.shape[1] :].flatten(0, 1).float()
        return nn.functional.cross_entropy(scores, targets.flatten(), reduction="sum")

    def graduate(self) -> None:
        """Leaves what it has learnt in the local model, as that would be saved and loaded."""
        digest = hashlib.sha256()
        for parameter in filter(lambda each: each.requires_grad, self.parameters()):
            digest.update(parameter.detach().float().cpu().numpy().tobytes())
        self.local.changes = digest.hexdigest()
        model = self.model.merge_and_unload() if self.settings.lora else self.model
        for parameter in model.parameters():  # not its buffers, whose positions need fp32
            parameter.data = parameter.data.to(self.half_type or torch.float32)
        self.local.model = model

    def _lesson(self, sentence: Sentence) -> Lesson:
        local, right = self.local, answer(sentence)
        asked = conversation(sentence, (), local.prompt.scheme)
        prompt, whole = (
            local.text(asked),
            local.text([*asked, {"role": "assistant", "content": right}]),
        )
        # The template knows how a turn ends, unless it words a finished turn in another way.
        reply = (
            whole.removeprefix(prompt)
            if whole.startswith(prompt)
            else right + local.tokenizer.eos_token
        )
        return Lesson(local.encode(prompt), local.encode(reply))
