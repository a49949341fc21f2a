"""Quantizes a GGUF: SOURCE TARGET TYPE.

It is a process of its own because llama.cpp takes minutes over it and cannot be interrupted.
"""

import ctypes
import os
import sys

import llama_cpp as lib

from adapters.llm.llama.native import start_backend, take_error
from adapters.llm.process.spawning import end_with_parent

_BUFFER_BYTES = 256 * 2**20


def main(source: str, target: str, quantization: str) -> None:
    end_with_parent()
    start_backend()
    params = lib.llama_model_quantize_default_params()
    params.ftype = getattr(lib, f"LLAMA_FTYPE_MOSTLY_{quantization}")
    params.max_buf_size = _BUFFER_BYTES
    if lib.llama_model_quantize(os.fsencode(source), os.fsencode(target), ctypes.byref(params)):
        sys.exit(take_error())


if __name__ == "__main__":
    main(*sys.argv[1:])
