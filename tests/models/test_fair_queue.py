from hypothesis import given
from hypothesis import strategies as st

from models.fair_queue import FairQueue


@given(st.lists(st.integers(0, 5), max_size=60), st.integers(1, 20))
def test_nothing_is_lost_the_bound_holds_and_owners_take_turns(owners, limit):
    queue = FairQueue(limit)
    items = [(owner, number) for number, owner in enumerate(owners)]
    shed = [item for item in (queue.push(item[0], item) for item in items) if item]
    assert len(queue) == min(limit, len(items))
    served = []
    while item := queue.peek(lambda owner: True):
        served.append(item)
        queue.remove(item[0], item)
        queue.end_turn(item[0])
    assert sorted(shed + served) == sorted(items)
    waiting = {owner for owner, _ in served}
    assert {owner for owner, _ in served[: len(waiting)]} == waiting


def test_the_owner_with_the_most_is_the_one_shed():
    queue = FairQueue(3)
    for item in ("a1", "a2", "a3"):
        queue.push(1, item)
    assert queue.push(2, "b1") == "a1"
