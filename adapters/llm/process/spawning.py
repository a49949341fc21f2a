"""Starting a module of this program as a child process that has no secrets and cannot linger."""

import ctypes
import os
import signal
import subprocess
import sys
from pathlib import Path

# A child gets what Python, the loader and GPU drivers need, and so none of the bot's secrets.
_INHERITED_NAMES = ("HOME", "LANG", "PATH", "SYSTEMROOT", "TEMP", "TMPDIR", "USERPROFILE")
_INHERITED_PREFIXES = (
    *("CUDA_", "DYLD_", "GGML_", "GOMP_", "HIP_", "HSA_", "LC_", "LD_", "LLAMA_CPP_"),
    *("NVIDIA_", "OMP_", "ONEAPI_", "PYTHON", "ROCM_", "ROCR_", "VK_"),
)


def start_module(module: str, *arguments: str) -> subprocess.Popen[bytes]:
    environment = {
        name: value
        for name, value in os.environ.items()
        if name in _INHERITED_NAMES or name.startswith(_INHERITED_PREFIXES)
    }
    package_root = str(Path(__file__).parents[3])
    environment |= {
        "PYTHONPATH": os.pathsep.join(filter(None, [package_root, os.getenv("PYTHONPATH")])),
        "GGML_NO_BACKTRACE": "1",
        "OPENBLAS_NUM_THREADS": "1",  # numpy's idle threads would spin on llama.cpp's cores
    }
    return subprocess.Popen(
        # -P keeps a "models" folder in the working directory from hiding this program's.
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment,
        start_new_session=True,
    )


def end_with_parent() -> None:
    """Called in the child. PR_SET_PDEATHSIG works even while it is stopped or stuck."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)
