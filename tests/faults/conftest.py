import os
from pathlib import Path

import pytest


class Sabotage:
    """See saboteur/sitecustomize.py. The model process inherits PYTHONPATH and little else."""

    def __init__(self, folder):
        self._folder = folder
        saboteur = Path(__file__).with_name("saboteur")
        self.env = {"PYTHONPATH": os.pathsep.join([str(saboteur), str(folder)])}

    def begin(self, fault, text=""):
        draft = self._folder / "draft"
        draft.write_text(text)
        draft.rename(self._folder / fault)

    def end(self, fault):
        (self._folder / fault).unlink()


@pytest.fixture
def sabotage(tmp_path_factory):
    return Sabotage(tmp_path_factory.mktemp("sabotage"))
