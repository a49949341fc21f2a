def test_catchup_sums_up_since_the_member_wrote_if_they_may_read_the_history(room):
    room.general.post(room.admin, "the old kettle is broken", age=300)
    room.general.post(room.ana, "back later", age=240)
    room.general.post(room.admin, "the picnic moves to **Sunday** at noon", age=120)
    summary = room.slash("catchup", room.ana)
    assert r"picnic moves to \*\*Sunday" in summary
    assert "kettle" not in summary
    room.general.deny("read_message_history", target=room.ana)
    assert "may not read this channel's history" in room.slash("catchup", room.ana)
