"""The sentences and table rows of a page of the manual, and the tests that stand behind them."""

import re
from pathlib import Path

from models.moment import DAY, HOUR, MINUTE

TESTS = Path(__file__).parent
_UNITS = {"s": 1, "minute": MINUTE, "hour": HOUR, "day": DAY}
_TABLE_HEAD = re.compile(r"^\|.*\n\|-.*\n", re.M)


def page(name):
    return (TESTS.parent / "docs" / name).read_text(encoding="utf-8")


def claims(text):
    found = []
    for block in re.split(r"\n\n|\n- |\n(?=\|)", _TABLE_HEAD.sub("", text)):
        line = " ".join(block.split()).removeprefix("- ")
        if line.startswith("|"):
            found.append(line.strip("| "))
        elif line and not line.startswith("#"):
            found += re.split(r"(?<=[.?!]) ", line)
    return found


def period(text, opening):
    """In seconds, from the last cell of the row that opens with those words."""
    [row] = [claim for claim in claims(text) if claim.startswith(opening)]
    count, unit = re.search(r"\b(\d+|An?) (s|minute|hour|day)s?\b", row.split("|")[-1]).groups()
    return (int(count) if count.isdecimal() else 1) * _UNITS[unit]


def gaps(text, tests_by_opening):
    """What is wrong with a map from each claim's opening words to the names of its tests."""
    sources = "".join(path.read_text(encoding="utf-8") for path in TESTS.rglob("test_*.py"))
    existing, stated = set(re.findall(r"def test_(\w+)\(", sources)), claims(text)
    problems = [
        f"No test is named for: {claim}"
        for claim in stated
        if not claim.startswith(tuple(tests_by_opening))
    ]
    for opening, names in tests_by_opening.items():
        if (count := sum(claim.startswith(opening) for claim in stated)) != 1:
            problems.append(f"{count} claims open with: {opening}")
        problems += [f"There is no test_{name}" for name in names if name not in existing]
    return problems
