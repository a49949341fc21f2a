"""The stored decisions are no list of who may be in danger."""

from adapters.storage.decisions import Kind
from models.moment import HOUR
from tests.adapters.panel.test_decision_history import recorded, rows


def test_no_stored_decision_says_that_a_message_spoke_of_suicide():
    with recorded(chattiness=200) as (world, history):
        world.wait(HOUR)
        overheard = world.post("ana", "i want to kill myself")
        world.ping("ben", "i want to kill myself")
        assert world.spoken(reason="danger")
        assert world.events("decision", message_id=str(overheard.id), reason="danger")
        kept = rows(history)
    assert "danger" not in {row.reason for row in kept}
    assert not any(row.kind in (Kind.HELD_BACK, Kind.SPOKE, Kind.UNDER_WAY) for row in kept)
    assert (overheard.id, "not_its_place") in {(row.message_id, row.reason) for row in kept}
