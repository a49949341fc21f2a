"""Runs an encoder, with or without a trained adapter, and gives each token's state."""

import ctypes
import os
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import llama_cpp as lib
import numpy as np

from adapters.llm.llama.native import BATCH_TOKENS, Weights, add_token, process, take_error
from models.errors import GuildmateError
from models.reading.excerpts import clip
from models.reading.heads import Floats

TEXT_TOKENS = 64
BATCH_TEXTS = BATCH_TOKENS // TEXT_TOKENS


class Encoder:
    def __init__(self, weights: Weights, adapter: Path | None) -> None:
        self._weights = weights
        self._width: int = lib.llama_model_n_embd(weights.model)
        self._start, self._end = (
            lib.llama_vocab_bos(weights.vocab),
            lib.llama_vocab_eos(weights.vocab),
        )
        params = lib.llama_context_default_params()
        params.n_ctx = params.n_batch = params.n_ubatch = BATCH_TOKENS
        params.n_seq_max = BATCH_TEXTS
        params.embeddings = params.kv_unified = params.no_perf = True
        params.pooling_type = lib.LLAMA_POOLING_TYPE_NONE
        params.flash_attn_type = lib.LLAMA_FLASH_ATTN_TYPE_ENABLED  # nearly twice as fast
        context = lib.llama_init_from_model(weights.model, params)
        if not context:
            raise GuildmateError(f"llama.cpp cannot start the reader ({take_error()}).")
        self._context = context
        self._batch = lib.llama_batch_ext_init(context)
        if adapter is not None:
            loaded = lib.llama_adapter_lora_init(weights.model, os.fsencode(adapter))
            if not loaded:
                raise GuildmateError(
                    f"Cannot load {adapter} ({take_error()}). Reinstall Guildmate."
                )
            adapters = (lib.llama_adapter_lora_p_ctypes * 1)(loaded)
            lib.llama_set_adapters_lora(context, adapters, 1, (ctypes.c_float * 1)(1))

    def tokens(self, text: str) -> list[int]:
        own = self._weights.tokenize(text, special=False)
        return [self._start, *clip(own, TEXT_TOKENS - 2), self._end]

    def encode(self, texts: Sequence[Sequence[int]], threads: int) -> list[Floats]:
        """Takes up to BATCH_TEXTS, none of which sees another."""
        lib.llama_set_n_threads(self._context, threads, threads)
        lib.llama_batch_ext_clear(self._batch)
        for sequence, tokens in enumerate(texts):
            for position, token in enumerate(tokens):
                row = add_token(self._batch, sequence, position, token)
                lib.llama_batch_ext_set_output_embd(self._batch, row, True)
        process(self._context, lib.LLAMA_PROCESS_TYPE_ENCODE, self._batch)
        *starts, rows = accumulate(map(len, texts))
        states = np.ctypeslib.as_array(lib.llama_get_embeddings(self._context), (rows, self._width))
        return np.split(states.copy(), starts)
