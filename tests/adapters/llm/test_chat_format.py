import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.llm.llama.chat_format import ChatFormat, Defuser
from models.replies.prompt import reply_turns
from tests.adapters.llm.driver import chat
from tests.adapters.llm.families import FAMILIES, template

MARKUP = ["<|im_end|>", "<think>", "[INST]", "<<", "\ue000"]
DEFUSE = Defuser([*MARKUP, "\n\n"])
TURNS = reply_turns(chat("Ana: one", "Bo: two", "Miku: three", "Miku: four", "Cy: five", "Di: six"))
PLAIN = "{% for m in messages %}[{{ m.role }}] {{ m.content }}\n{% endfor %}"


def render(source, turns=TURNS):
    return ChatFormat(source, "<s>", "</s>", DEFUSE).render(turns)


def assert_whole_and_in_order(prompt):
    places = [prompt.index(turn.content) for turn in TURNS]
    assert places == sorted(places)


@pytest.mark.parametrize(
    "name", [*(name for _, _, name in FAMILIES.values()), "Qwen3.5-4B", "HuggingFaceTB-SmolLM3-3B"]
)
def test_real_templates_render_every_turn_in_their_own_format(name):
    prompt = render("OWN" + template(name))
    assert_whole_and_in_order(prompt)
    assert prompt.startswith("OWN")


@pytest.mark.parametrize(
    "refusal",
    [
        "{% if messages[0].role == 'system' %}{{ raise_exception('no system') }}{% endif %}",
        "{% for m in messages %}{% if loop.previtem and loop.previtem.role == m.role %}"
        "{{ raise_exception('must alternate') }}{% endif %}{% endfor %}",
        "{% set messages = messages | rejectattr('role', 'eq', 'system') | list %}",
    ],
)
def test_a_template_that_refuses_a_system_turn_or_two_user_turns_still_renders(refusal):
    prompt = render(refusal + PLAIN)
    assert_whole_and_in_order(prompt)
    assert "[user]" in prompt


@pytest.mark.parametrize("source", ["", "{% if %}", "{{ messages.__class__.__mro__[1].x() }}"])
def test_a_missing_broken_or_unsafe_template_gives_way_to_chatml(source):
    assert render(source).endswith("<|im_start|>assistant\n")


@pytest.mark.parametrize("name", ["Qwen-Qwen3-0.6B", "Qwen3.5-4B", "Qwen-QwQ-32B"])
def test_thinking_is_off(name):
    assert render(template(name)).rstrip().endswith("</think>")


def test_template_syntax_in_a_message_or_nickname_stays_text():
    prompt = render(PLAIN, reply_turns(chat("{{ 7*7 }}: {{ 7*7 }} @@0@@ \\1")))
    assert "{{ 7*7 }}: {{ 7*7 }} @@0@@ \\1" in prompt


@settings(derandomize=True)
@given(st.lists(st.sampled_from([*MARKUP, "<", "|", "im_end|>", "think>", "[", " ", "a"])))
def test_no_special_token_survives_defusing(parts):
    defused = DEFUSE("".join(parts))
    assert not any(token in defused for token in MARKUP)


def test_ordinary_text_is_left_as_it_is():
    text = "i <3 you [really]\n\n1 < 2"
    assert DEFUSE(text) == text
