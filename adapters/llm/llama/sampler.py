"""Draws a reply's tokens, with llama.cpp's own samplers."""

from collections.abc import Iterable, Sequence

import llama_cpp as lib

from adapters.llm.llama.native import Context, Weights
from models.replies.prompt import MIN_P

_TOP_K = 40
_REPEAT_WINDOW = 128
_REPEAT_PENALTY = 1.1


class Sampler:
    def __init__(
        self,
        weights: Weights,
        seed: int,
        temperature: float,
        banned: Sequence[int],
        said: Iterable[int],
    ) -> None:
        """`said` is what it wrote lately, which it is nudged away from repeating."""
        biases = [lib.llama_logit_bias(token, -float("inf")) for token in banned]
        bans = (lib.llama_logit_bias * len(biases))(*biases)
        self._chain = lib.llama_sampler_chain_init(lib.llama_sampler_chain_default_params())
        for stage in (
            lib.llama_sampler_init_logit_bias(weights.vocab_size, len(bans), bans),
            lib.llama_sampler_init_top_k(_TOP_K),
            lib.llama_sampler_init_penalties(
                weights.vocab_size, _REPEAT_WINDOW, _REPEAT_PENALTY, 0, 0
            ),
            lib.llama_sampler_init_min_p(MIN_P, 1),
            lib.llama_sampler_init_temp(temperature),
            lib.llama_sampler_init_dist(seed % lib.LLAMA_DEFAULT_SEED),
        ):
            lib.llama_sampler_chain_add(self._chain, stage)
        for token in said:
            lib.llama_sampler_accept(self._chain, token)

    def sample(self, context: Context, row: int) -> int:
        return int(lib.llama_sampler_sample(self._chain, context.handle, row))

    def close(self) -> None:
        lib.llama_sampler_free(self._chain)
