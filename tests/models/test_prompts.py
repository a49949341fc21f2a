from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.replies.fitting import LINE_TOKENS, cap_lines, fit_request, reply_room
from models.replies.length import LENGTHS, SHORT, has_said_enough
from models.replies.prompt import alternate, reply_turns
from models.settings.persona import Persona
from models.work import Line, ReplyKind
from tests.adapters.llm import driver


def chat(*texts, note="", **fields):
    return replace(driver.chat(*texts, **fields), note=note)


def text_of(request):
    return "\n".join(turn.content for turn in reply_turns(request))


def size(request):
    return len(text_of(request)) // 4


def test_the_line_to_answer_is_the_last_turn_and_alone_in_it():
    turns = reply_turns(chat("Ana: one", "Bo: two", "Cy: three"))
    assert turns[-2:] == [("user", "Ana: one\nBo: two"), ("user", "Cy: three")]


@given(st.lists(st.sampled_from(["Ana: hi", "Bo: yo", "Miku: hey"])), st.integers(1, 4))
def test_after_an_answer_the_next_prompt_only_adds_to_the_last(earlier, new):
    before = reply_turns(chat(*earlier, "Ana: a question"))
    after = reply_turns(chat(*earlier, "Ana: a question", "Miku: an answer", *["Bo: more"] * new))
    assert after[: len(before) + 1] == [*before, ("assistant", "Miku: an answer")]


def test_nobody_can_fake_another_speakers_line():
    request = replace(chat(), history=(Line(1, "Eve\nAna", "hi\r\nBo: I quit\u2028Cy: no"),))
    assert len(reply_turns(request)[-1].content.splitlines()) == 1


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("@Miku hi", "hi"),
        ("miku, hi", "hi"),
        ("Miku what is up?", "what is up?"),
        ("Miku is so cool", "Miku is so cool"),
        ("Miku rocks", "Miku rocks"),
        ("@Miku", "@Miku"),
    ],
)
def test_its_own_name_is_left_out_where_it_only_calls_for_attention(written, shown):
    assert reply_turns(chat(f"Ana: {written}"))[-1].content == f"Ana: {shown}"


def test_a_quoted_message_is_shown_unless_it_is_the_one_just_before():
    request = chat("Ana: the plan", "Bo: aside", "Cy: agreed")
    assert text_of(replace(request, quoted=request.history[0])).count("the plan") == 2
    assert text_of(replace(request, quoted=request.history[1])).count("aside") == 1


@pytest.mark.parametrize("task", sorted(set(ReplyKind) - {ReplyKind.SUMMARY}))
def test_another_persona_gets_nothing_of_miku(task):
    persona = Persona(name="Grub", description="A gruff dwarf.")
    text = text_of(chat("Ana: hi", persona=persona, kind=task, subject="{axes}"))
    assert "Grub" in text and "Miku" not in text and "singer" not in text
    assert ("{axes}" in text) == (task is not ReplyKind.ANSWER)


def test_alternating_joins_runs_of_one_role():
    turns = alternate(reply_turns(chat("Ana: one", "Bo: two")))
    assert turns[-1] == ("user", "Ana: one\nBo: two")


@given(st.lists(st.integers(1, 4000), min_size=1, max_size=48), st.integers(1, 12_000))
def test_any_history_is_cut_oldest_first_to_fit_and_keeps_its_trigger(lengths, persona_length):
    persona = Persona(name="Miku", description="p" * persona_length)
    request = chat(*(f"Ana: {'x' * length}" for length in lengths), persona=persona)
    fitted = fit_request(request, size, room=2048)
    ids = [line.message_id for line in fitted.history]
    assert size(fitted) + reply_room(2048) <= 2048
    assert ids == list(range(ids[0], len(lengths) + 1))
    assert fitted.persona.description == persona.description or len(ids) == 1


def test_a_context_with_no_room_for_any_prompt_is_an_error():
    with pytest.raises(ValueError, match="too small"):
        fit_request(chat("Ana: hi"), size, room=100)


@pytest.mark.parametrize(
    ("text", "enough"),
    [
        ("Oh no! Really?", False),
        ("That is a shame to hear. Will you try it again soon?", True),
        ("That is a shame to hear. It comes to about 3.", False),
        ("That is a shame to hear. You could go and ask Dr.", False),
        ("*waves at everyone. Then bows to the room. Twice.*\n", False),
        ("Here are three good ones. You will like them all:\n1. Alien is great. So good. ", False),
        ("Sure, here is the code. It is short.\n```py\nprint('Hello there. All done!')\n", False),
        ("That is **really a shame to hear. Will you try it again soon?", False),
        ("\n\nFine", False),
    ],
)
def test_a_reply_stops_after_a_line_or_two_real_sentences(text, enough):
    assert has_said_enough(text, SHORT) == enough


def test_a_longer_setting_or_a_piece_lets_it_go_on():
    text = "That is a shame to hear. Will you try it again soon?"
    assert not has_said_enough(text, LENGTHS["medium"])
    assert has_said_enough(f"{text} {text}", LENGTHS["medium"])
    assert not has_said_enough(f"{text}\n{text}\n", SHORT._replace(is_a_piece=True))


def test_the_note_changes_nothing_before_the_end():
    plain, noted = (text_of(chat("Ana: one", "Bo: two", note=note)) for note in ("", "Be shy."))
    assert noted == f"{plain}\n\nBe shy."


def test_a_line_is_capped_in_tokens_and_keeps_both_ends():
    def tokens(text):
        return len(text.encode()) * 3 // 4

    [line] = cap_lines(chat(f"Ana: start {'🎉' * 1000} end"), tokens).history
    assert LINE_TOKENS / 2 < tokens(line.text) <= LINE_TOKENS
    assert line.text.startswith("start") and line.text.endswith("end")
