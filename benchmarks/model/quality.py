"""How often the emoji fits, and how often it hurts."""

from adapters.llm.factory import open_model
from adapters.llm.options import ModelOptions
from models.emoji.palette import plain_form
from tests.adapters.llm.driver import Driver
from tests.adapters.llm.held_out import Case, held_out


def read_sets(folder):
    """A line of a file is a message, the emoji that fit and the emoji that hurt, between tabs."""
    if folder is None:
        return held_out()
    sets = {
        path.stem: [
            Case(*[*line.split("\t"), "", ""][:3])
            for line in path.read_text("utf-8-sig").splitlines()
            if line.strip()
        ]
        for path in sorted(folder.glob("*.tsv"))
    }
    if not sets:
        raise ValueError(f"{folder} holds no .tsv files.")
    return sets


def measure(path, baseline, sets):
    with Driver(open_model(ModelOptions(), str(path))) as driver:
        ours = {name: driver.best_emoji(case.text for case in sets[name]) for name in sets}
    for name, cases in sets.items():
        theirs = [baseline.pick(case.text) for case in cases]
        for kind in ("fit", "hurt"):
            lists = [getattr(case, kind) for case in cases]
            if count := sum(map(bool, lists)):
                shares = (f"{_hits(picks, lists) / count:.1%}" for picks in (theirs, ours[name]))
                yield name, str(count), kind, *shares


def _hits(picks, lists):
    return sum(plain_form(pick)[0] in listed for pick, listed in zip(picks, lists, strict=True))
