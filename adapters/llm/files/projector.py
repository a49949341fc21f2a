"""Turns the half of a SmolVLM checkpoint that reads pictures into a projector GGUF."""

import json
from pathlib import Path

import gguf
from gguf.utility import SafetensorsLocal

from adapters.llm.files.convert import PROJECTOR_TENSORS, save

_Q8_0 = gguf.GGMLQuantizationType.Q8_0


def convert_projector(source: Path, target: Path, name: str) -> None:
    config = json.loads((source / "config.json").read_bytes())
    preprocessing = json.loads((source / "preprocessor_config.json").read_bytes())
    vision = config["vision_config"]
    writer = gguf.GGUFWriter(target, "clip")
    writer.add_name(name)
    writer.add_type(gguf.GGUFType.MMPROJ)
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_image_size(vision["image_size"])
    # One tile. At the checkpoint's own size a picture is cut into up to 17, and each takes as long.
    writer.add_vision_preproc_image_size(vision["image_size"])
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision["intermediate_size"])
    writer.add_vision_block_count(vision["num_hidden_layers"])
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
    writer.add_vision_use_gelu(True)
    writer.add_vision_image_mean(preprocessing["image_mean"])
    writer.add_vision_image_std(preprocessing["image_std"])
    _add_tensors(writer, source, vision["num_hidden_layers"])
    save(writer)


def _add_tensors(writer: gguf.GGUFWriter, source: Path, layers: int) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, layers)
    with SafetensorsLocal(source / "model.safetensors") as tensors:
        for source_name, tensor in tensors.items():
            if not source_name.startswith(PROJECTOR_TENSORS):
                continue
            stem, _, suffix = source_name.rpartition(".")
            name = f"{names[stem]}.{suffix}"
            weights = gguf.dequantize(tensor.mmap_bytes(), gguf.GGMLQuantizationType.BF16)
            weights = weights.reshape(tensor.shape)
            if weights.ndim == 2 and ".embeddings." not in source_name:
                writer.add_tensor(name, gguf.quantize(weights, _Q8_0), raw_dtype=_Q8_0)
            else:
                writer.add_tensor(name, weights)
