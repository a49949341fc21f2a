"""Turns a checkpoint of SmolLM, SmolVLM or a MiniLM encoder into an unquantized GGUF."""

import base64
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray

CheckpointConfig = dict[str, Any]

_BF16 = gguf.GGMLQuantizationType.BF16
_PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe"}
PROJECTOR_TENSORS = ("model.vision_model.", "model.connector.")
_UNUSED_TENSORS = ("pooler.", "embeddings.position_ids", *PROJECTOR_TENSORS)


def convert(source: Path, target: Path, name: str) -> None:
    config = json.loads((source / "config.json").read_bytes())
    config = config.get("text_config", config)  # the half of a vision model that writes
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    writer = gguf.GGUFWriter(target, config["model_type"])
    writer.add_name(name)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    if config["model_type"] == "bert":
        _describe_encoder(writer, config, tokenizer)
    else:
        _describe_chat_model(writer, config, tokenizer)
        gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer, quiet=True)
    for tensor_name, weights in _tensors(source, config):
        is_bf16 = weights.dtype == np.uint16  # numpy has no such type
        writer.add_tensor(tensor_name, weights, raw_dtype=_BF16 if is_bf16 else None)
    save(writer)


def save(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe_chat_model(
    writer: gguf.GGUFWriter, config: CheckpointConfig, tokenizer: CheckpointConfig
) -> None:
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    added = {
        token["content"]: gguf.TokenType.CONTROL
        if token["special"]
        else gguf.TokenType.USER_DEFINED
        for token in tokenizer["added_tokens"]
    }
    ids = tokenizer["model"]["vocab"] | {t["content"]: t["id"] for t in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types([added.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_add_bos_token(False)


def _describe_encoder(
    writer: gguf.GGUFWriter, config: CheckpointConfig, tokenizer: CheckpointConfig
) -> None:
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_token_type_count(config["type_vocab_size"])
    if tokenizer["model"]["type"] == "WordPiece":
        _describe_word_pieces(writer, tokenizer)
    else:
        _describe_sentence_pieces(writer, config, tokenizer)


def _describe_word_pieces(writer: gguf.GGUFWriter, tokenizer: CheckpointConfig) -> None:
    """The checkpoint marks the pieces that continue a word; llama.cpp, those that start one."""
    ids = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    pieces = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("bert")
    writer.add_token_list(
        [p if p in special else p[2:] if p.startswith("##") else f"\u2581{p}" for p in pieces]
    )
    writer.add_token_types(
        [gguf.TokenType.CONTROL if p in special else gguf.TokenType.NORMAL for p in pieces]
    )
    writer.add_bos_token_id(ids["[CLS]"])
    writer.add_eos_token_id(ids["[SEP]"])
    writer.add_pad_token_id(ids["[PAD]"])
    writer.add_unk_token_id(ids["[UNK]"])


def _describe_sentence_pieces(
    writer: gguf.GGUFWriter, config: CheckpointConfig, tokenizer: CheckpointConfig
) -> None:
    pieces = tokenizer["model"]["vocab"]
    kinds = [gguf.TokenType.NORMAL] * len(pieces)
    for token in tokenizer["added_tokens"]:
        kinds[token["id"]] = gguf.TokenType.CONTROL
    kinds[tokenizer["model"]["unk_id"]] = gguf.TokenType.UNKNOWN
    spare = range(len(pieces), config["vocab_size"])  # the embedding table has rows to spare
    writer.add_tokenizer_model("t5")  # llama.cpp's name for SentencePiece's unigram model
    writer.add_token_list([piece for piece, _ in pieces] + [f"[PAD{row}]" for row in spare])
    writer.add_token_scores([float(score) for _, score in pieces] + [-10_000.0] * len(spare))
    writer.add_token_types(kinds + [gguf.TokenType.UNUSED] * len(spare))
    writer.add_precompiled_charsmap(
        base64.b64decode(tokenizer["normalizer"]["precompiled_charsmap"])
    )
    writer.add_add_space_prefix(True)
    writer.add_remove_extra_whitespaces(True)
    ids = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    writer.add_bos_token_id(ids["<s>"])
    writer.add_eos_token_id(ids["</s>"])
    writer.add_pad_token_id(ids["<pad>"])
    writer.add_unk_token_id(ids["<unk>"])
    writer.add_add_bos_token(True)
    writer.add_add_eos_token(True)


def _tensors(source: Path, config: CheckpointConfig) -> Iterator[tuple[str, NDArray[Any]]]:
    """Mapped from the files and not read, so that a large model needs little memory."""
    architecture = gguf.MODEL_ARCH[config["model_type"].upper()]
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    for file in sorted(source.glob("*.safetensors")):
        with SafetensorsLocal(file) as tensors:
            for source_name, tensor in tensors.items():
                if source_name.startswith(_UNUSED_TENSORS):
                    continue
                stem, _, suffix = source_name.replace("text_model.", "").rpartition(".")
                name, data = f"{names[stem]}.{suffix}", tensor.mmap_bytes()
                if tensor.dtype == "F32":
                    yield name, data.view(np.float32).reshape(tensor.shape)
                elif len(tensor.shape) == 1:
                    yield name, gguf.dequantize(data, _BF16)
                else:
                    weights = data.view(np.uint16).reshape(tensor.shape)
                    yield name, _in_rotation_order(name, weights, config)


def _in_rotation_order(name: str, weights: NDArray[Any], config: CheckpointConfig) -> NDArray[Any]:
    """Transformers rotates a head's two halves against each other; llama.cpp, adjacent rows."""
    if "attn_q" not in name and "attn_k" not in name:
        return weights
    heads = config["num_attention_heads" if "attn_q" in name else "num_key_value_heads"]
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
