"""How often the bot may tell people that it does not read their DMs."""

from collections import deque

from models.moment import DAY, MINUTE
from models.recent import Recent

NOTICES_PER_MINUTE = 6


class NoticeLimit:
    """One a day for each person, and a few a minute for everyone together."""

    def __init__(self) -> None:
        # Room for all the notices of a day, so that nobody is forgotten early.
        self._told: Recent[int, float] = Recent(int(NOTICES_PER_MINUTE * DAY / MINUTE))
        self._latest: deque[float] = deque(maxlen=NOTICES_PER_MINUTE)

    def take(self, user_id: int, now: float) -> bool:
        self._told.remove_oldest_while(lambda told_at: now - told_at >= DAY)
        too_many = len(self._latest) == NOTICES_PER_MINUTE and now - self._latest[0] < MINUTE
        if too_many or user_id in self._told:
            return False
        self._latest.append(now)
        self._told.put(user_id, now)
        return True

    def forget(self, user_id: int) -> None:
        self._told.pop(user_id, None)
