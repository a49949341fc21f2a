"""How often the emoji from `pick` fits, and how often it hurts."""

from tests.pick_process import picking
from tests.reading_sets import share

COLUMNS = ("Set", "Messages", "Measure", "Baseline", "No reader", "Guildmate")


def measure(path, baseline, sets):
    pickers = [{name: [baseline.pick(case.text) for case in sets[name]] for name in sets}]
    for reader in ("none", "reader"):
        with picking("--model", path, "--reader", reader) as pick:
            pickers.append({name: pick(*(case.text for case in sets[name])) for name in sets})
    for name, cases in sets.items():
        for kind in ("fit", "hurt"):
            lists = [getattr(case, kind) for case in cases]
            if count := sum(map(bool, lists)):
                yield (
                    name,
                    str(count),
                    kind,
                    *(f"{share(each[name], lists):.1%}" for each in pickers),
                )
