"""The parts of llama.cpp that the worker uses. Only the worker's main thread may call them."""

import ctypes
import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import llama_cpp as lib
import numpy as np
from numpy.typing import NDArray

from models.errors import GuildmateError, InputError

# llama.cpp aborts the process when given more tokens than its batch holds.
BATCH_TOKENS = 512
_CPU_BATCH_TOKENS = 128  # larger is no faster, and needs more memory

_SPECIAL = lib.LLAMA_TOKEN_ATTR_CONTROL | lib.LLAMA_TOKEN_ATTR_USER_DEFINED
_LOG_ERROR = 4
_errors: list[str] = []


def _keep_errors(level: int, text: bytes, _: object) -> None:
    if level == _LOG_ERROR and len(_errors) < 10:
        _errors.append(" ".join(text.decode(errors="replace").split()))


LOG_CALLBACK = lib.llama_log_callback(_keep_errors)


def start_backend() -> None:
    lib.llama_log_set(LOG_CALLBACK, ctypes.c_void_p())
    lib.llama_backend_init()


def take_error() -> str:
    first = _errors[0] if _errors else "no reason given"
    _errors.clear()
    return first


class Weights:
    """A loaded model and its vocabulary."""

    def __init__(self, path: Path, gpu_layers: int, on_progress: Callable[[], None]) -> None:
        def report(_fraction: float, _: object) -> bool:
            on_progress()
            return True

        start_backend()
        params = lib.llama_model_default_params()
        self.on_gpu = gpu_layers != 0 and lib.llama_supports_gpu_offload()
        params.n_gpu_layers = gpu_layers if self.on_gpu else 0
        params.progress_callback = lib.llama_progress_callback(report)
        model = lib.llama_model_load_from_file(os.fsencode(path), params)
        if not model:
            raise InputError(
                f"llama.cpp cannot load {path} ({take_error()}). Give another model, "
                "or lower gpu_layers if the GPU's memory is short."
            )
        self.model = model
        name = ctypes.create_string_buffer(64)
        lib.llama_model_meta_val_str(model, b"general.architecture", name, len(name))
        self.architecture = name.value.decode(errors="replace")
        self.vocab = vocab = lib.llama_model_get_vocab(model)
        self.vocab_size: int = lib.llama_vocab_n_tokens(vocab)
        self.trained_context: int = lib.llama_model_n_ctx_train(model)
        self.window: int = lib.llama_model_n_swa(model)  # 0 without sliding-window attention
        self.chat_template = (lib.llama_model_chat_template(model, None) or b"").decode(
            errors="replace"
        )
        self.bos = self._name(lib.llama_vocab_bos(vocab))
        self.eos = self._name(lib.llama_vocab_eos(vocab))
        self._start = [lib.llama_vocab_bos(vocab)] if lib.llama_vocab_get_add_bos(vocab) else []

    @cached_property
    def special_tokens(self) -> dict[int, str]:
        kinds = _SPECIAL | lib.LLAMA_TOKEN_ATTR_UNKNOWN
        return {
            token: self._name(token)
            for token in range(self.vocab_size)
            if lib.llama_vocab_get_attr(self.vocab, token) & kinds
        }

    def tokenize(self, text: str, special: bool = True) -> list[int]:
        """With `special` it reads special tokens as such, so people's text must be defused."""
        data = text.encode(errors="replace")
        tokens = (lib.llama_token * (2 * len(data) + 8))()
        count = lib.llama_tokenize(self.vocab, data, len(data), tokens, len(tokens), False, special)
        if count < 0:  # normalizing can lengthen a text many times over
            tokens = (lib.llama_token * -count)()
            count = lib.llama_tokenize(self.vocab, data, len(data), tokens, -count, False, special)
        return tokens[:count]

    def tokenize_prompt(self, text: str) -> list[int]:
        """Starts with the model's start token, once, if it has one."""
        tokens = self.tokenize(text)
        return tokens if tokens[:1] == self._start else self._start + tokens

    def piece(self, token: int) -> bytes:
        buffer = ctypes.create_string_buffer(1024)
        length = lib.llama_token_to_piece(self.vocab, token, buffer, len(buffer), 0, True)
        return buffer.raw[: max(length, 0)]

    def ends_turn(self, token: int) -> bool:
        return bool(lib.llama_vocab_is_eog(self.vocab, token))

    def _name(self, token: int) -> str:
        return self.piece(token).decode(errors="replace") if token >= 0 else ""


def add_token(batch: Any, sequence: int, position: int, token: int) -> int:
    """Returns its row in the batch."""
    row: int = lib.llama_batch_ext_add_token(batch, sequence, token)
    if row < 0:
        raise RuntimeError(f"llama.cpp refused a token with status {row}")
    # Models that also read images take up to four coordinates.
    lib.llama_batch_ext_set_pos(batch, row, (lib.llama_pos * 4)(position, position, position, 0))
    return row


def process(context: Any, kind: int, batch: Any) -> None:
    if status := lib.llama_process(context, kind, batch):
        raise RuntimeError(f"llama.cpp failed with status {status}: {take_error()}")


class Entry(NamedTuple):
    """Tokens that follow each other in a sequence, the first at `position`."""

    sequence: int
    position: int
    tokens: Sequence[int]
    wants_logits: bool = True  # of the last token


class Context:
    """A cache of `cells` tokens, shared by numbered sequences that cannot see each other."""

    def __init__(self, weights: Weights, cells: int, sequences: int) -> None:
        params = lib.llama_context_default_params()
        params.n_ctx = cells
        params.n_batch = params.n_ubatch = BATCH_TOKENS
        params.n_seq_max = params.n_outputs_max = sequences
        params.kv_unified = params.swa_full = params.no_perf = True
        if not weights.on_gpu:
            # On a CPU, short batches are fastest with plain attention over 8-bit keys.
            params.flash_attn_type = lib.LLAMA_FLASH_ATTN_TYPE_DISABLED
            # Only where that was measured: Qwen's keys, for one, are known to quantize badly.
            if weights.architecture == "llama":
                params.type_k = lib.GGML_TYPE_Q8_0
            params.n_ubatch = _CPU_BATCH_TOKENS
        context = lib.llama_init_from_model(weights.model, params)
        if not context:  # not every head size can be quantized
            _errors.clear()
            params.type_k = lib.GGML_TYPE_F16
            context = lib.llama_init_from_model(weights.model, params)
        if not context:
            raise GuildmateError(
                f"llama.cpp cannot make room for {cells:,} tokens ({take_error()}). "
                "Lower context_tokens or gpu_layers, or use a smaller model."
            )
        self.handle = context
        self._weights = weights
        self._memory = lib.llama_get_memory(context)
        if not self._memory or lib.llama_model_has_encoder(weights.model):
            raise InputError("This GGUF is not a model that writes text. Give a chat model.")
        self._batch = lib.llama_batch_ext_init(context)

    def set_threads(self, threads: int) -> None:
        lib.llama_set_n_threads(self.handle, threads, threads)

    def decode(self, entries: Sequence[Entry]) -> list[int]:
        """Returns where each entry's logits are, for `logits` and `Sampler.sample`."""
        lib.llama_batch_ext_clear(self._batch)
        rows = []
        for sequence, start, tokens, wants_logits in entries:
            for position, token in enumerate(tokens, start):
                row = add_token(self._batch, sequence, position, token)
            lib.llama_batch_ext_set_output_logits(self._batch, row, wants_logits)
            rows.append(row)
        process(self.handle, lib.LLAMA_PROCESS_TYPE_DECODE, self._batch)
        return rows

    def logits(self, row: int) -> NDArray[np.float32]:
        """Valid until the next decode."""
        pointer = lib.llama_get_logits_ith(self.handle, row)
        return np.ctypeslib.as_array(pointer, (self._weights.vocab_size,))

    def copy(self, source: int, target: int) -> None:
        lib.llama_memory_seq_cp(self._memory, source, target, -1, -1)

    def clear(self, sequence: int) -> None:
        lib.llama_memory_seq_rm(self._memory, sequence, -1, -1)

    def trim(self, sequence: int, keep: int) -> bool:
        """Cuts a sequence back. Recurrent state and a window that has moved on cannot be."""
        oldest_needed = max(0, keep - self._weights.window) if self._weights.window else 0
        if lib.llama_memory_seq_pos_min(self._memory, sequence) > oldest_needed:
            return False
        return bool(lib.llama_memory_seq_rm(self._memory, sequence, keep, -1))

    def saved_size(self, sequence: int) -> int:
        return int(lib.llama_state_seq_get_size(self.handle, sequence))

    def save(self, sequence: int) -> NDArray[np.uint8]:
        state = np.empty(self.saved_size(sequence), np.uint8)
        lib.llama_state_seq_get_data(self.handle, _address(state), len(state), sequence)
        return state

    def restore(self, sequence: int, state: NDArray[np.uint8]) -> bool:
        return bool(
            lib.llama_state_seq_set_data(self.handle, _address(state), len(state), sequence)
        )


def _address(state: NDArray[np.uint8]) -> "ctypes._Pointer[ctypes.c_uint8]":
    return state.ctypes.data_as(ctypes.POINTER(ctypes.c_uint8))
