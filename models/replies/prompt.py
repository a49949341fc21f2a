"""What the model is shown when it writes.

The persona comes first, then the chat, and last whatever changes with each reply, so that the
model's cache of all before that stays good.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Literal, NamedTuple

from models.work import Line, ReplyKind, ReplyRequest

MIN_P = 0.1
EXAMPLE_SPEAKER = "Sam"

LINE_CHARACTERS = 1000
_SUBJECT_CHARACTERS = 200
_NAME_CHARACTERS = 32


class Turn(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


_INSTRUCTIONS = {
    ReplyKind.OPEN_TOPIC: "Ask the group one short question about {}.",
    ReplyKind.GREET: "{}. Say one short, friendly line to them about it.",
    ReplyKind.SHARE: 'You found a post titled "{}". Tell the group about it in one short line.',
}

# Small models copy the length and manner of these. They are plain, to suit any persona.
_EXAMPLES = {
    ReplyKind.OPEN_TOPIC: (
        ("board games", "Which board game could you play all night?"),
        ("rainy days", "I'm curious, how do you all spend a rainy day?"),
        ("gardens", "Does anyone here grow something of their own?"),
        ("first jobs", "Tell me, what was your very first job like?"),
    ),
    ReplyKind.GREET: (
        ("Sam started playing Tetris", "Have fun with Tetris, Sam!"),
        ("Jo came online", "Hey Jo, good to see you! How's your day going?"),
        ("Lee started listening to Jolene", "Nice pick, Lee. Is Jolene a favourite of yours?"),
    ),
    ReplyKind.SHARE: (
        ("Why owls fly silently", "Ever wondered why owls fly so silently? Have a look."),
        ("I built a canoe", "Someone built their own canoe, and I had to share it."),
        ("Version 2 is out", "In case you missed it, version 2 is out!"),
    ),
}


_SUMMARY_ROLE = "You sum up group chats for someone who missed them."
_SUM_UP = (
    "For each person who said something that matters, write one short line: their name, and what "
    "they themselves said."
)
_SUMMARY_EXAMPLE = (
    "Sam: picnic on sunday?\nJo: lol yes\nJo: I can bring a rug\nLee: can't, my bike broke\n"
    "Sam: oh no\nSam: also I got the flat",
    "- Sam: suggested a picnic on Sunday, and got the flat.\n- Jo: will come and bring a rug.\n"
    "- Lee: can't come because of a broken bike.",
)
SUMMARY_OPENING = "\n-"


def reply_turns(request: ReplyRequest) -> list[Turn]:
    if request.kind is ReplyKind.SUMMARY:
        return _summary_turns(request.history, request.note)
    persona = request.persona
    system = (
        f"You are {persona.name}. {persona.description}\n"
        "You are a bot in a Discord group chat, where each line starts with its writer's name. "
        f"Write only your own next message, in {request.length.in_words}. "
        "Let your character show in every message, and never sound like a help desk. "
        "Answer in the language that they wrote in. Never make up facts about the members."
    )
    if lines := [each.answer for each in persona.examples if not each.said]:
        system += "\nHow you talk:\n" + "\n".join(lines)
    turns = [Turn("system", system)]
    if request.kind is ReplyKind.ANSWER:
        for said, answer in persona.examples:
            turns += (
                [Turn("user", f"{EXAMPLE_SPEAKER}: {said}"), Turn("assistant", answer)]
                if said
                else []
            )
        history = [_unaddressed(line, persona.name) for line in request.history]
        turns += _chat_turns(history, request.quoted)
    else:
        turns += _instruction_turns(request)
    label = own_label(request)
    turns = [Turn(role, f"{label} {text}" if role == "assistant" else text) for role, text in turns]
    if request.note:
        turns[-1] = Turn("user", f"{turns[-1].content}\n\n{request.note}")
    return turns


def own_label(request: ReplyRequest) -> str:
    """Its lines start with its name like everyone's, or it would write as one of the members."""
    return "Summary:" if request.kind is ReplyKind.SUMMARY else f"{request.persona.name}:"


def _summary_turns(lines: Sequence[Line], note: str) -> list[Turn]:
    chat = "\n".join(map(_spoken, lines))
    if note:  # it names a language, and the model would follow the example's
        return [
            Turn("system", f"{_SUMMARY_ROLE} {note}"),
            Turn("user", f'{chat}\n\n{_SUM_UP} Use "- name: ". {note}'),
        ]
    return [
        Turn("system", _SUMMARY_ROLE),
        Turn("user", f"{_SUMMARY_EXAMPLE[0]}\n\n{_SUM_UP}"),
        Turn("assistant", f"Summary:\n{_SUMMARY_EXAMPLE[1]}"),
        Turn("user", f"{chat}\n\n{_SUM_UP}"),
    ]


def _instruction_turns(request: ReplyRequest) -> list[Turn]:
    instruction, examples = _INSTRUCTIONS[request.kind], _EXAMPLES[request.kind]
    first = request.seed % len(examples)  # the last example sets the tone, so they rotate
    turns = []
    for subject, answer in examples[first:] + examples[:first]:
        turns += [Turn("user", instruction.format(subject)), Turn("assistant", answer)]
    return [
        *turns,
        Turn("user", instruction.format(one_line(request.subject, _SUBJECT_CHARACTERS))),
    ]


def alternate(turns: Sequence[Turn]) -> list[Turn]:
    """Joins neighbouring turns of one role, which some chat templates refuse."""
    return [
        Turn(role, "\n".join(turn.content for turn in group))
        for role, group in groupby(turns, key=lambda turn: turn.role)
    ]


def _chat_turns(history: Sequence[Line], quoted: Line | None) -> list[Turn]:
    """Overheard lines share a turn, which saves tokens. A line that is answered has its own."""
    turns: list[Turn] = []
    for own, group in groupby(history, key=lambda line: line.own):
        if own:
            turns += [Turn("assistant", line.text) for line in group]
            continue
        *overheard, answered = group
        if overheard:
            turns.append(Turn("user", "\n".join(map(_spoken, overheard))))
        if quoted and answered is history[-1] and not _is_just_before(quoted, history):
            quote = one_line(quoted.text, LINE_CHARACTERS)
            turns.append(Turn("user", f'(Earlier, {speaker_name(quoted)} said: "{quote}")'))
        turns.append(Turn("user", _spoken(answered)))
    return turns


def _unaddressed(line: Line, own_name: str) -> Line:
    """Small models echo a name that opens a message, and so end up talking to themselves."""
    name = re.escape(own_name)
    before_a_sentence = rf"{name}(?= (?!(?:is|was|and|has|[a-z]+[^s\W]s)\b(?! it| there))\S+ \S)"
    calling = rf"(?i)\A(?:@{name},?|{name}[,:]|{before_a_sentence})\s+(?=\S)"
    return replace(line, text=re.sub(calling, "", line.text))


def _is_just_before(quoted: Line, history: Sequence[Line]) -> bool:
    return len(history) > 1 and history[-2].message_id == quoted.message_id


def _spoken(line: Line) -> str:
    return f"{speaker_name(line)}: {one_line(line.text, LINE_CHARACTERS)}"


def speaker_name(line: Line) -> str:
    return "you" if line.own else one_line(line.speaker, _NAME_CHARACTERS)


def one_line(text: str, limit: int) -> str:
    """Without line breaks nobody can fake another's line. A long text keeps its two ends."""
    text = " ".join(text.split())
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-limit // 2 :]}"
