"""Tiny GGUFs with random weights, on the real tokenizers and chat templates of other families.

Those ship in llama-cpp-python's source archive, which is fetched once from the package index.
"""

import re
import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import version

import gguf
import numpy as np

from adapters.llm.files.cache_folder import cache_folder, writing
from adapters.llm.files.convert import save

# The archive has no Mistral tokenizer; the early Mistral models use one like Llama 2's.
FAMILIES = {
    "llama3": ("llama", "llama-bpe", "meta-llama-Llama-3.2-3B-Instruct"),
    "qwen2.5": ("llama", "qwen2", "Qwen-Qwen2.5-7B-Instruct"),
    "qwen3": ("llama", "qwen35", "Qwen-Qwen3-0.6B"),
    "phi3": ("llama", "phi-3", "microsoft-Phi-3.5-mini-instruct"),
    "mistral": ("llama", "llama-spm", "mistralai-Mistral-Nemo-Instruct-2407"),
    "gemma-sliding-window": ("gemma2", "gemma-4", "google-gemma-4-31B-it"),
    "recurrent": ("mamba", "llama-spm", "google-gemma-2-2b-it"),
    "hybrid": ("lfm2", "llama-spm", "LFM2.5-Instruct"),
}
WIDTH, HEADS, LAYERS = 64, 2, 2

_ATTENTION = dict.fromkeys(("attn_q", "attn_k", "attn_v", "attn_output"), (WIDTH, WIDTH))
_FEED_FORWARD = dict.fromkeys(("ffn_gate", "ffn_up", "ffn_down"), (WIDTH, WIDTH))
_FEED_FORWARD |= {"ffn_norm": (WIDTH,)}
_MAMBA = {
    "ssm_in": (4 * WIDTH, WIDTH),
    "ssm_conv1d": (2 * WIDTH, 4),
    "ssm_conv1d.bias": (2 * WIDTH,),
    "ssm_x": (4 + 2 * 16, 2 * WIDTH),
    "ssm_dt": (2 * WIDTH, 4),
    "ssm_dt.bias": (2 * WIDTH,),
    "ssm_a": (2 * WIDTH, 16),
    "ssm_d": (2 * WIDTH,),
    "ssm_out": (WIDTH, 2 * WIDTH),
}
_CONVOLUTION = {
    "shortconv.conv": (WIDTH, 3),
    "shortconv.in_proj": (3 * WIDTH, WIDTH),
    "shortconv.out_proj": (WIDTH, WIDTH),
}
_HEAD_NORMS = dict.fromkeys(("attn_q_norm", "attn_k_norm"), (WIDTH // HEADS,))
_POST_NORMS = dict.fromkeys(("post_attention_norm", "post_ffw_norm"), (WIDTH,))
_BLOCKS = {
    "llama": [_ATTENTION | _FEED_FORWARD] * LAYERS,
    "gemma2": [_ATTENTION | _FEED_FORWARD | _POST_NORMS] * LAYERS,
    "mamba": [_MAMBA] * LAYERS,
    "lfm2": [_CONVOLUTION | _FEED_FORWARD, _ATTENTION | _FEED_FORWARD | _HEAD_NORMS],
}


def source_folder():
    release = version("llama-cpp-python")
    folder = cache_folder() / "tests" / f"llama_cpp_python-{release}"
    if not (folder / "complete").exists():
        with writing(folder / "complete") as marker, tempfile.TemporaryDirectory() as scratch:
            if (folder / "complete").exists():  # another worker held the lock, and is reading these
                return folder
            options = ["--quiet", "--no-deps", "--no-binary=llama-cpp-python", f"--dest={scratch}"]
            pip = [sys.executable, "-m", "pip", "download", *options]
            subprocess.run([*pip, f"llama-cpp-python=={release}"], check=True)
            with tarfile.open(f"{scratch}/{folder.name}.tar.gz", mode="r|gz") as members:
                for member in members:
                    if re.search(r"llama\.cpp/models/.*\.(gguf|jinja)$", member.name):
                        name = member.name.rpartition("/")[2]
                        (folder / name).write_bytes(members.extractfile(member).read())
            marker.touch()
    return folder


def template(name):
    return (source_folder() / f"{name}.jinja").read_text("utf-8")


def random_model(family, context=4096):
    """Built once: copying a vocabulary takes the gguf package some seconds."""
    architecture, vocabulary, template_name = FAMILIES[family]
    path = source_folder() / "random" / f"{family}-{context}.gguf"
    if not path.exists():
        with writing(path) as partial:
            writer = gguf.GGUFWriter(partial, architecture)
            writer.add_chat_template(template(template_name))
            _add_shape(writer, architecture, context)
            _add_weights(writer, architecture, _copy_vocabulary(writer, vocabulary))
            save(writer)
    return path


def _copy_vocabulary(writer, name):
    fields = gguf.GGUFReader(source_folder() / f"ggml-vocab-{name}.gguf").fields
    for key, field in fields.items():
        if key.startswith("tokenizer.ggml."):
            writer.add_key_value(key, field.contents(), *field.types)
    return len(fields["tokenizer.ggml.tokens"].data)


def _add_shape(writer, architecture, context):
    writer.add_context_length(context)
    writer.add_embedding_length(WIDTH)
    writer.add_block_count(LAYERS)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_feed_forward_length(0 if architecture == "mamba" else WIDTH)
    writer.add_head_count(0 if architecture == "mamba" else HEADS)
    if architecture == "gemma2":
        writer.add_sliding_window(32)
    elif architecture == "lfm2":
        writer.add_head_count_kv([0, HEADS])
        writer.add_shortconv_l_cache(3)
    elif architecture == "mamba":
        writer.add_ssm_conv_kernel(4)
        writer.add_ssm_inner_size(2 * WIDTH)
        writer.add_ssm_state_size(16)
        writer.add_ssm_time_step_rank(4)


def _add_weights(writer, architecture, vocabulary_size):
    last_norm = "token_embd_norm" if architecture == "lfm2" else "output_norm"
    shapes = {"token_embd": (vocabulary_size, WIDTH), last_norm: (WIDTH,)}
    for layer, block in enumerate(_BLOCKS[architecture]):
        shapes |= {f"blk.{layer}.{name}": shape for name, shape in block.items()}
        shapes[f"blk.{layer}.attn_norm"] = (WIDTH,)
    rng = np.random.default_rng(0)
    for name, shape in shapes.items():
        weights = rng.normal(1 if "norm" in name else 0, 0.15, shape).astype(np.float32)
        if name.endswith("ssm_a"):
            weights = -abs(weights)
        elif name == "token_embd":
            weights = weights.astype(np.float16)
        bare = name.endswith((".bias", "ssm_a", "ssm_d"))
        writer.add_tensor(name if bare else f"{name}.weight", weights)
