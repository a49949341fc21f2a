"""Turns a SmolLM2 checkpoint, as its publisher ships it, into a Q8_0 GGUF."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

SOURCE_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
_QUANT = gguf.GGMLQuantizationType.Q8_0


def convert(source: Path, target: Path, name: str) -> None:
    config = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_name(name)
    _add_shape(writer, config)
    _add_tokenizer(writer, source)
    _add_tensors(writer, source, config)
    save(writer)


def save(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    control = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer, quiet=True)


def _add_tensors(writer: gguf.GGUFWriter, source: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with SafetensorsLocal(source / "model.safetensors") as tensors:
        steps = track(tensors.items(), "Converting", console=Console(stderr=True))
        for source_name, tensor in steps:
            name = names[source_name.removesuffix(".weight")] + ".weight"
            weights = gguf.dequantize(tensor.mmap_bytes(), gguf.GGMLQuantizationType.BF16)
            weights = weights.reshape(tensor.shape)
            if "attn_q" in name:
                weights = _interleave(weights, config["num_attention_heads"])
            elif "attn_k" in name:
                weights = _interleave(weights, config["num_key_value_heads"])
            if weights.ndim == 1:
                writer.add_tensor(name, weights)
            else:
                writer.add_tensor(name, gguf.quantize(weights, _QUANT), raw_dtype=_QUANT)


def _interleave(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Transformers rotates a head's two halves against each other; llama.cpp, adjacent rows."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
