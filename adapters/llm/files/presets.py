"""The models that can be asked for by a short name."""

from dataclasses import dataclass

_SMOLLM2_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """A model as its publisher ships it, to be converted here."""

    repo: str
    files: tuple[str, ...]
    gigabytes: float
    quantization: str
    has_projector: bool = False  # the part of a vision model that reads pictures

    @property
    def name(self) -> str:
        return self.repo.partition("/")[2]


@dataclass(frozen=True, slots=True)
class Preset:
    gigabytes: float  # of the GGUF
    ready_made: str | None = None  # owner/repo:file.gguf, which is tried first
    checkpoint: Checkpoint | None = None


CHAT_PRESETS = {
    "tiny": Preset(
        0.15, None, Checkpoint("HuggingFaceTB/SmolLM2-135M-Instruct", _SMOLLM2_FILES, 0.3, "Q8_0")
    ),
    "small": Preset(
        0.4, None, Checkpoint("HuggingFaceTB/SmolLM2-360M-Instruct", _SMOLLM2_FILES, 0.7, "Q8_0")
    ),
    "medium": Preset(
        1.9,
        "ggml-org/SmolLM3-3B-GGUF:SmolLM3-Q4_K_M.gguf",
        Checkpoint(
            "HuggingFaceTB/SmolLM3-3B",
            (
                *("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja"),
                *("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"),
            ),
            6.2,
            "Q4_K_M",
        ),
    ),
    "large": Preset(2.5, "Qwen/Qwen3-4B-GGUF:Qwen3-4B-Q4_K_M.gguf"),
}
READER_BASE = Checkpoint(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    ("config.json", "tokenizer.json", "model.safetensors"),
    0.5,
    "Q4_0",
)
LORE = Checkpoint("sentence-transformers/all-MiniLM-L6-v2", READER_BASE.files, 0.09, "Q8_0")
VISION = Checkpoint(
    "HuggingFaceTB/SmolVLM-256M-Instruct",
    (*_SMOLLM2_FILES, "preprocessor_config.json"),
    0.5,
    "Q8_0",
    has_projector=True,
)
PRESETS = CHAT_PRESETS | {
    "reader": Preset(0.12, None, READER_BASE),
    "lore": Preset(0.03, None, LORE),
    "vision": Preset(0.3, None, VISION),
}
