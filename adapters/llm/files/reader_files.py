"""The files of the two encoders: the reader, with its trained weights, and the lore model."""

from pathlib import Path

from adapters.llm.files.fetch import fetch_model
from adapters.llm.files.gguf_file import read_header
from adapters.llm.files.presets import LORE, READER_BASE, Checkpoint
from models.errors import InputError

ADAPTER = Path(__file__).parents[1] / "reader_weights" / "adapter.gguf"
HEADS = ADAPTER.with_name("heads.npz")


def fetch_reader(name: str) -> Path:
    remedy = "Give --reader the file that `guildmate model reader` prints, or leave it unset."
    return _fetch_encoder(name, "the reader", READER_BASE, (384, 250_037), remedy)


def fetch_lore_model(name: str) -> Path:
    remedy = "Give --lore-model the file that `guildmate model lore` prints, or leave it unset."
    return _fetch_encoder(name, "the search of lore", LORE, (384, 30_522), remedy)


def _fetch_encoder(
    name: str, use: str, base: Checkpoint, vocabulary_shape: tuple[int, int], remedy: str
) -> Path:
    path = fetch_model(name, remedy)
    header = read_header(path)
    if (header.architecture, header.shapes.get("token_embd.weight")) != ("bert", vocabulary_shape):
        raise InputError(
            f"{path} is another model ({header.architecture}), "
            f"and {use} is made for {base.name}. {remedy}"
        )
    return path
