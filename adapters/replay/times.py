"""Reads the times in one chat log, however they are spelled, and refuses to guess."""

import re
from datetime import UTC, datetime

from dateutil import parser

_EARLIEST, _LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (1980, 2100))
_NUMBER = re.compile(r"\d{9,13}(\.\d+)?")
_DAY_AND_MONTH = re.compile(r"(?<![\d./-])(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4}|\d\d(?!\d))")
_NAMED_MONTH = re.compile(r"^(\d\d?[ -][^\W\d]{3,9}[ -])(\d\d)(?=,? )")  # 17-Jul-18
_YEAR_AND_CLOCK = re.compile(r"(?=.*\d{4})(?=.*\d:\d\d)")
# JavaScript writes "GMT+0100 (its name)", which dateutil would take for an hour behind GMT.
_AROUND_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)$")
_REMEDY = "Write times like 2026-03-14T15:09:26Z"
_SAY_ORDER = "Add --day-first or --month-first, or write times like 2026-03-14T15:09:26Z"


class TimeReader:
    """Raises ValueError with the cause and the remedy. A time without an offset is in UTC."""

    def __init__(self, day_first: bool | None = None) -> None:
        self._day_first, self._order_was_given = day_first, day_first is not None
        self._seen_no_offset = self._seen_local_offset = False

    def seconds(self, value: object) -> float:
        text = str(value).strip()
        if _NUMBER.fullmatch(text):
            seconds = float(text) / (1000 if float(text) > _LATEST else 1)
        else:
            seconds = self._in_utc(self._parse(text), text).timestamp()
        if not _EARLIEST <= seconds <= _LATEST:
            raise _unreadable(text, "is not between 1980 and 2100")
        return seconds

    def _parse(self, text: str) -> datetime:
        if len("2026-03-14") < len(text) < 100:
            try:
                return datetime.fromisoformat(text)
            except ValueError:
                if _YEAR_AND_CLOCK.match(full := self._with_full_year(text)):
                    return self._parse_other_spelling(full)
        raise _unreadable(text, "is not a date, with its full year, and a time of day")

    def _with_full_year(self, text: str) -> str:
        match = _DAY_AND_MONTH.match(text)
        if match is None or len(match[3]) == 4:
            return _NAMED_MONTH.sub(r"\g<1>20\2", text)
        if not self._order_was_given:
            raise _unreadable(text, "could have the day, the month or the year first", _SAY_ORDER)
        return f"{text[: match.start(3)]}20{text[match.start(3) :]}"

    def _parse_other_spelling(self, text: str) -> datetime:
        day_first = self._is_day_first(text)
        try:
            moment = parser.parse(
                _AROUND_OFFSET.sub("", text.upper()),
                default=datetime.min,  # noqa: DTZ901 - so that a missing year is out of range
                dayfirst=day_first,
                tzinfos=_known_offset,
            )
            moment.utcoffset()  # raises for an offset of a day or more
        except LookupError:
            raise _unreadable(text, "names a zone in place of an offset") from None
        except (ValueError, ArithmeticError):
            raise _unreadable(text, "is not a date") from None
        return moment

    def _is_day_first(self, text: str) -> bool:
        if not (match := _DAY_AND_MONTH.search(text)):
            return False
        first, second = int(match[1]), int(match[2])
        if max(first, second) > 12:
            if self._day_first == (second > 12):
                other = "the one given" if self._order_was_given else "earlier times"
                raise _unreadable(text, f"has day and month in another order than {other}")
            self._day_first = first > 12
        elif first != second and self._day_first is None:
            raise _unreadable(text, "could have the day or the month first", _SAY_ORDER)
        return bool(self._day_first)

    def _in_utc(self, moment: datetime, text: str) -> datetime:
        if moment.tzinfo is None:
            self._seen_no_offset = True
            moment = moment.replace(tzinfo=UTC)
        elif moment.utcoffset():
            self._seen_local_offset = True
        if self._seen_no_offset and self._seen_local_offset:
            raise _unreadable(text, "leaves the zone unclear, as only some times have an offset")
        return moment


def _known_offset(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise LookupError(name)
    return offset


def _unreadable(text: str, cause: str, remedy: str = _REMEDY) -> ValueError:
    return ValueError(f"the time {text[:60]!r} {cause}. {remedy}")
