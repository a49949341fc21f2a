"""Checks that a file is a whole GGUF, from its header alone.

The gguf package's reader takes seconds over a vocabulary, which every start would pay.
"""

import math
import mmap
import struct
from pathlib import Path
from typing import Any

from gguf import GGML_QUANT_SIZES, GGUF_DEFAULT_ALIGNMENT, GGMLQuantizationType, GGUFValueType

from models.errors import InputError

_WIDTHS = {0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}
_LENGTH = struct.Struct("<Q")


def read_header(path: Path) -> "Header":
    """Raises InputError unless the file is a whole GGUF."""
    try:
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise InputError(f"{path} is not a GGUF file.")
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                size, header = len(data), Header(data)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (struct.error, KeyError, OverflowError, RecursionError, ZeroDivisionError) as error:
        raise InputError(
            f"{path} is cut short or its header is damaged. Delete it and fetch it again."
        ) from error
    if size < header.file_size:
        raise InputError(
            f"{path} is cut short: it has {size:,} of {header.file_size:,} bytes. "
            "Delete it and fetch it again."
        )
    return header


class Header:
    def __init__(self, data: mmap.mmap) -> None:
        self._data = data
        self._offset = 8  # past the magic number and the version
        self.architecture = ""
        self.shapes: dict[str, tuple[int, ...]] = {}  # by tensor
        self.file_size = self._parse()

    def _parse(self) -> int:
        tensor_count, key_count = self._read("QQ")
        alignment = GGUF_DEFAULT_ALIGNMENT
        for _ in range(key_count):
            key, (kind,) = self._text(), self._read("I")
            if key == "general.alignment":
                (alignment,) = self._read("I")
            elif key == "general.architecture":
                self.architecture = self._text()
            else:
                self._skip(kind, 1)
        data_size = max((self._tensor_end() for _ in range(tensor_count)), default=0)
        return self._offset + (-self._offset % alignment + data_size if data_size else 0)

    def _tensor_end(self) -> int:
        name, (dimensions,) = self._text(), self._read("I")
        *shape, kind, offset = self._read(f"{min(dimensions, 4)}QIQ")
        self.shapes[name] = tuple(shape)
        if kind not in GGML_QUANT_SIZES:  # newer than the gguf package; llama.cpp will judge it
            return int(offset)
        block_length, block_bytes = GGML_QUANT_SIZES[GGMLQuantizationType(kind)]
        return int(offset + math.prod(shape) // block_length * block_bytes)

    def _skip(self, kind: int, count: int) -> None:
        if kind == GGUFValueType.ARRAY:
            for _ in range(count):
                self._skip(*self._read("IQ"))
        elif kind == GGUFValueType.STRING:
            for _ in range(count):
                self._offset += 8 + _LENGTH.unpack_from(self._data, self._offset)[0]
        else:
            self._offset += _WIDTHS[kind] * count

    def _text(self) -> str:
        (length,) = self._read("Q")
        return bytes(*self._read(f"{length}s")).decode(errors="replace")

    def _read(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from("<" + layout, self._data, self._offset)
        self._offset += struct.calcsize("<" + layout)
        return values
