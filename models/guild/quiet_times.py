"""Channels that are paused or hushed for a while. Times are by the wall clock."""

MAX_CHANNELS = 500

Ends = dict[int, float]  # by channel or thread


def seconds_left(ends: Ends, wall: float, *channel_ids: int | None) -> float:
    """The longest of those channels', so that a thread follows its parent."""
    return max(0, *(ends.get(id_ or 0, 0) - wall for id_ in channel_ids))


def with_end(ends: Ends, channel_id: int, end: float, wall: float) -> Ends:
    """Past the limit, the one that would end first gives way."""
    others = still_running({id_: at for id_, at in ends.items() if id_ != channel_id}, wall)
    if len(others) >= MAX_CHANNELS:
        del others[min(others, key=others.__getitem__)]
    return others | {channel_id: end}


def still_running(ends: Ends, wall: float) -> Ends:
    return {id_: end for id_, end in ends.items() if end > wall}
