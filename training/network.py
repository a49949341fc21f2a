"""The reader in PyTorch: the base's own quantized weights, frozen, with an adapter and heads."""

from pathlib import Path

import gguf
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from adapters.llm.files.convert import save
from models.reading.heads import LABELS

# llama.cpp's fast matrix code wants multiples of 16, and the package has room for 3 MB.
_RANKS = {"attn_q": 16, "attn_v": 16, "ffn_up": 16, "ffn_down": 32}
_FIRST_ADAPTED_LAYER = 2
_ADAPTER_SCALE = 2
_LAYERS = _HEADS = 12
_WIDTH = 384
_DROPOUT = 0.1


class Network(nn.Module):
    def __init__(self, base: Path, dtype: torch.dtype) -> None:
        super().__init__()
        self._dtype = dtype
        self._base = {
            each.name: torch.tensor(gguf.dequantize(each.data, each.tensor_type)).to(dtype)
            for each in gguf.GGUFReader(base).tensors
        }
        self._adapters = {
            f"blk.{layer}.{part}": self._new_adapter(f"blk.{layer}.{part}", rank)
            for layer in range(_FIRST_ADAPTED_LAYER, _LAYERS)
            for part, rank in _RANKS.items()
        }
        self.adapter = nn.ParameterList(each for pair in self._adapters.values() for each in pair)
        self.heads = nn.Linear(2 * _WIDTH, sum(map(len, LABELS.values())))

    def forward(self, tokens: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of every label, and the embedding, as models/reading/heads.py has them."""
        states = self.states(tokens, present)
        embedding = mean(states[:, 1:], present[:, 1:])
        features = torch.cat([states[:, 0], embedding], dim=1)
        return self.heads(functional.dropout(features, _DROPOUT, self.training)), embedding

    def states(self, tokens: Tensor, present: Tensor) -> Tensor:
        base, (count, length) = self._base, tokens.shape
        x = base["token_embd.weight"][tokens] + base["position_embd.weight"][:length]
        x = self._norm("token_embd_norm", x + base["token_types.weight"][0])
        x = functional.dropout(x, _DROPOUT, self.training)
        hidden = torch.where(present, 0, -1e4).to(self._dtype)[:, None, None]
        for block in (f"blk.{layer}" for layer in range(_LAYERS)):
            q, k, v = (
                self._linear(f"{block}.attn_{part}", x)
                .view(count, length, _HEADS, -1)
                .transpose(1, 2)
                for part in "qkv"
            )
            attention = (q @ k.mT * q.shape[-1] ** -0.5 + hidden).softmax(-1)
            mixed = (attention @ v).transpose(1, 2).flatten(2)
            x = self._norm(
                f"{block}.attn_output_norm", x + self._linear(f"{block}.attn_output", mixed)
            )
            inner = functional.gelu(self._linear(f"{block}.ffn_up", x))
            x = self._norm(
                f"{block}.layer_output_norm", x + self._linear(f"{block}.ffn_down", inner)
            )
        return x.float()

    def export(self, adapter: Path, heads: Path, temperatures: Tensor) -> None:
        writer = gguf.GGUFWriter(adapter, "bert")
        writer.add_type(gguf.GGUFType.ADAPTER)
        writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
        writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, 0)  # no scaling by rank
        for name, (down, up) in self._adapters.items():
            writer.add_tensor(f"{name}.weight.lora_a", _half(down))
            writer.add_tensor(f"{name}.weight.lora_b", _half(up * _ADAPTER_SCALE))
        save(writer)
        np.savez(
            heads,
            weights=_half(self.heads.weight / temperatures[:, None]),
            biases=_half(self.heads.bias / temperatures),
            labels=[f"{head}={name}" for head, names in LABELS.items() for name in names],
        )

    def _new_adapter(self, name: str, rank: int) -> tuple[nn.Parameter, nn.Parameter]:
        outputs, inputs = self._base[f"{name}.weight"].shape
        down = torch.randn(rank, inputs) * (3 * inputs) ** -0.5
        return nn.Parameter(down), nn.Parameter(torch.zeros(outputs, rank))

    def _linear(self, name: str, x: Tensor) -> Tensor:
        y = functional.linear(x, self._base[f"{name}.weight"], self._base[f"{name}.bias"])
        if name not in self._adapters:
            return y
        down, up = (each.to(self._dtype) for each in self._adapters[name])
        small = functional.dropout(functional.linear(x, down), _DROPOUT, self.training)
        return torch.addmm(
            y.flatten(0, 1), small.flatten(0, 1), up.T, alpha=_ADAPTER_SCALE
        ).view_as(y)

    def _norm(self, name: str, x: Tensor) -> Tensor:
        weight, bias = self._base[f"{name}.weight"], self._base[f"{name}.bias"]
        return functional.layer_norm(x, (_WIDTH,), weight, bias, 1e-12)


def mean(states: Tensor, present: Tensor) -> Tensor:
    return (states * present[..., None]).sum(1) / present.sum(1, keepdim=True)


def _half(weights: Tensor) -> np.ndarray:
    return weights.detach().half().numpy()
