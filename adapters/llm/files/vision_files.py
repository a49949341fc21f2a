"""The vision model's two files: the model that writes, and the projector that reads pictures."""

from pathlib import Path

from adapters.llm.files.checkpoints import projector_path
from adapters.llm.files.fetch import fetch_model
from adapters.llm.files.gguf_file import read_header
from adapters.llm.files.presets import VISION
from adapters.llm.options import SWITCHED_OFF
from models.errors import InputError

_TILE = 512
_REMEDY = (
    "Give --vision-model and --vision-projector each the path of a GGUF or owner/repo:file.gguf, "
    "or leave both unset."
)


def check_names(model: str, projector: str | None) -> None:
    if projector is None and model.lower() not in ("vision", *SWITCHED_OFF):
        raise InputError(f"The vision model {model!r} needs its projector. {_REMEDY}")


def fetch_projector(name: str) -> Path:
    path = fetch_model(name, _REMEDY)
    if read_header(path).architecture != "clip":
        raise InputError(f"{path} is not a projector. {_REMEDY}")
    return path


def fetch_vision(model: str, projector: str | None) -> tuple[Path, Path, int | None]:
    """The model, its projector, and the side of the projector's one tile if it is the preset's."""
    model_file = fetch_model(model, _REMEDY)
    projector_file = fetch_projector(projector or str(projector_path(VISION)))
    return (
        model_file,
        projector_file,
        _TILE if projector_file.name == projector_path(VISION).name else None,
    )
