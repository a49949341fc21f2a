"""Computes them again, which is due after a change to the words, examples or pick prompt."""

import shutil
import tempfile
from pathlib import Path

from adapters.llm.calibrator import READY_MADE, Calibrator
from adapters.llm.files.fetch import fetch_model
from adapters.llm.files.gguf_file import fingerprint
from adapters.llm.llama.chat_format import Defuser
from adapters.llm.llama.native import Weights
from adapters.llm.llama.scorer import LocalScorer
from adapters.llm.picker import Picker
from adapters.llm.process.threads import ThreadGovernor

governor = ThreadGovernor(None)
for stale in READY_MADE.glob("*.tsv"):
    stale.unlink()
for preset in ("small", "tiny"):
    path = fetch_model(preset)
    weights = Weights(path, gpu_layers=0, on_progress=lambda: None)
    scorer = LocalScorer(weights, Defuser(weights.special_tokens.values()), governor.threads())
    with tempfile.TemporaryDirectory() as empty_cache:
        calibrator = Calibrator(fingerprint(path), Path(empty_cache))
        picker = Picker(scorer, calibrator, calibrate=True)
        while picker.has_chores:
            scorer.context.set_threads(governor.threads())
            picker.do_chore()
        print(preset, shutil.copy(calibrator.path, READY_MADE))
