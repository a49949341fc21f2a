import json

from models.memory.notes import MAX_NOTE_CHARACTERS
from tests.scene import Scene


def use(scene, member, channel, command, **options):
    answer = scene.discord.slash(member, channel, command, **options).wait_answer()
    assert answer.ephemeral
    return answer


def memories(room, member=None):
    return use(room, member or room.ana, room.general, "memories")


def test_a_member_lists_corrects_exports_and_deletes_only_their_own_notes(room):
    staff = room.guild.add_channel("staff")
    room.slash("guildmate channel", channel=staff)
    staff.allow("view_channel", target=room.guild.me)
    staff.deny("view_channel", target=room.guild.everyone)
    assert "vegetarian" in room.slash("remember", room.ana, note="I'm vegetarian")
    room.slash("remember", room.ana, staff, note="my locker is 41")
    room.slash("remember", room.admin, note="I keep bees")
    menu = memories(room)
    assert menu.text.splitlines()[1:] == [
        f"**1.** my locker is 41 *(used only in {staff.mention})*",
        "**2.** I'm vegetarian",
    ]

    correct = menu.choose("Choose a note", "vegetarian").wait_answer().click("Correct")
    assert correct.wait_form()[0]["value"] == "I'm vegetarian"
    menu = correct.submit("I'm vegan", later=20 * 60).wait_answer("Corrected")
    note = menu.choose("Choose a note", "vegan").wait_answer()
    export = menu.click("Export").wait_answer()
    exported = json.loads(export.files["notes.json"])
    assert export.ephemeral
    assert {each["text"] for each in exported} == {"I'm vegan", "my locker is 41"}

    menu = note.click("Delete this note").wait_answer("locker")
    assert "vegan" not in menu.text
    note.click("Correct").wait_answer("already been deleted")
    question = menu.click("Delete all").wait_answer("You have 1.")
    assert "locker" in question.click("Cancel").wait_answer().text
    assert question.click("Yes").wait_answer("keeps no notes").labels == []
    assert "bees" in memories(room, room.admin).text


def test_a_notes_text_stays_text(room):
    note = "[a](http://a.test) **b** [c](http://c.test)\n# <#1> ||d|| @everyone"
    room.slash("remember", room.ana, note=note)
    shown = r"\[a](http://a.test) \*\*b\*\* \[c](http://c.test) # \<\#1> \|\|d\|\| @"
    assert f"{shown}\u200beveryone" in memories(room).text


def test_short_and_long_notes_are_all_listed_whole_over_pages(room):
    fillings = "aaaa**"
    notes = [f"{n} ".ljust(MAX_NOTE_CHARACTERS, fill) for n, fill in enumerate(fillings)]
    notes += [f"room {n}" for n in range(26)]  # more than one list can offer
    for note in notes:
        room.slash("remember", room.ana, note=note)
    pages = [memories(room)]
    while "Next" in pages[-1].labels:
        pages.append(pages[-1].click("Next").wait_answer())
    lines = [line for page in pages for line in page.text.splitlines()[1:]]
    assert [line.split(" ", 1)[1].replace("\\", "") for line in lines] == notes[::-1]
    assert pages[-1].click("Previous").wait_answer().text == pages[-2].text


def test_forget_says_what_it_deletes_asks_first_and_counts_from_the_click(room):
    room.slash("remember", room.ana, note="I'm vegetarian")
    question = use(room, room.admin, room.general, "guildmate forget")
    assert "1 note" in question.text
    question.click("Cancel").wait_answer("Nothing was deleted")
    assert "vegetarian" in memories(room).text
    question = use(room, room.admin, room.general, "guildmate forget")
    room.expect_reaction(text="a secret")
    assert question.click("Forget it all").wait_answer("forgotten").labels == []
    assert "keeps no notes" in memories(room).text
    assert room.slash("guildmate speak") == "Posted a message."
    assert "secret" not in room.model.prompts[-1]


def test_notes_and_an_open_menu_outlast_a_kill_and_dms_keep_theirs_apart(tmp_path):
    with Scene(tmp_path) as scene:
        ana = scene.ana
        scene.start(env={"GUILDMATE_DIRECT_MESSAGES": "true"})
        scene.slash("remember", ana, note="I'm vegetarian")
        use(scene, ana, None, "remember", note="my locker is 41")
        menu = memories(scene)
        assert "locker" not in menu.text
        scene.bot.kill()

        scene.start()
        assert "vegetarian" in menu.choose("Choose a note", "vegetarian").wait_answer().text
        assert "no new notes" in use(scene, ana, None, "remember", note="I keep bees").text
        direct = use(scene, ana, None, "memories")
        assert direct.text.splitlines()[1:] == ["**1.** my locker is 41"]
        direct.click("Delete all").wait_answer().click("Yes").wait_answer("keeps no notes")
        assert "opted out" in use(scene, ana, None, "optout").text
        assert "opted out" in use(scene, ana, None, "why").text
        assert "back in" in use(scene, ana, None, "optin").text
        assert "vegetarian" in memories(scene).text


def test_a_note_from_a_private_thread_is_used_in_that_thread_alone(room):
    thread = room.general.add_thread("just us", private=True)
    assert "used only here" in room.slash("remember", room.ana, thread, note="my locker is zebra9")
    for channel, is_used in ((room.general, False), (thread, True)):
        room.discord.sent.wait(reply_to=room.ping("what is my locker?", channel).id)
        assert ("zebra9" in room.model.prompts[-1]) == is_used
