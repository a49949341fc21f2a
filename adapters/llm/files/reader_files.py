"""The reader's files: the trained weights in the package, and the base that they belong to."""

from pathlib import Path

from adapters.llm.files.fetch import fetch_model
from adapters.llm.files.gguf_file import read_header
from adapters.llm.files.presets import READER_BASE
from models.errors import InputError

ADAPTER = Path(__file__).parents[1] / "reader_weights" / "adapter.gguf"
HEADS = ADAPTER.with_name("heads.npz")

_REMEDY = "Give --reader the file that `guildmate model reader` prints, or leave it unset."
_VOCABULARY_SHAPE = (384, 250_037)


def fetch_reader(name: str) -> Path:
    path = fetch_model(name, _REMEDY)
    header = read_header(path)
    if (header.architecture, header.shapes.get("token_embd.weight")) != ("bert", _VOCABULARY_SHAPE):
        raise InputError(
            f"{path} is another model ({header.architecture}), "
            f"and the reader is made for {READER_BASE.name}. {_REMEDY}"
        )
    return path
