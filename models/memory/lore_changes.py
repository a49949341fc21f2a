"""Whether a change to a server's lore is allowed, and what the admin is told."""

from collections.abc import Sequence

from models.memory.lore import (
    MAX_NAME_CHARACTERS,
    MAX_PASSAGES,
    MAX_SOURCES,
    MAX_STORED_CHARACTERS,
    Kind,
    LoreSource,
    SourceSummary,
    source_key,
    storable,
)
from models.moment import counted
from models.why_not import Refusal


def named(name: str, sources: Sequence[SourceSummary]) -> SourceSummary | None:
    key = source_key(name)
    return next((source for source in sources if source_key(source.name) == key), None)


def against(source: LoreSource, sources: Sequence[SourceSummary], replace: bool) -> Refusal | None:
    earlier, is_typed = named(source.name, sources), source.kind is Kind.ENTRY
    if earlier is None and replace:
        return unknown(source.name)
    if earlier and is_typed != (earlier.kind is Kind.ENTRY):
        taken = f'The {earlier.kind} "{earlier.name}" already has that name.'
        return Refusal("lore_exists", f"{taken} Remove it first, or use another name.")
    if earlier and is_typed and not replace:
        taken = f'There is already an entry called "{earlier.name}".'
        return Refusal("lore_exists", f"{taken} Replace it, or use another name.")
    after = [*(each for each in sources if each is not earlier), source.summary]
    for total, limit, what in (
        (len(after), MAX_SOURCES, "entries and files"),
        (sum(each.passages for each in after), MAX_PASSAGES, "passages"),
        (sum(each.characters for each in after), MAX_STORED_CHARACTERS, "characters"),
    ):
        if total > limit:
            return Refusal(
                "lore_full",
                f"A server's lore can have up to {limit:,} {what}, and that would make {total:,}. "
                "Nothing was changed. Remove some lore first.",
            )
    return None


def unknown(name: str) -> Refusal:
    shown = storable(name[:MAX_NAME_CHARACTERS])
    return Refusal("unknown_lore", f'This server has no lore called "{shown}".')


def stored(source: LoreSource, earlier: SourceSummary | None) -> str:
    verb = "Replaced" if earlier else "Added"
    return f"{verb} the {described(source.summary)}. {source.remark}".strip()


def removed(source: SourceSummary) -> str:
    return f"Removed the {described(source)}."


def described(source: SourceSummary) -> str:
    return f'{source.kind} "{source.name}" ({counted(source.passages, "passage")})'


def overview(sources: Sequence[SourceSummary], to_embed: int | None) -> str:
    if not sources:
        return "This server has no lore yet."
    total = f"This server's lore has {counted(sum(each.passages for each in sources), 'passage')}."
    if to_embed is None:
        return f"{total} The reader model is not running, so a question must use the lore's words."
    if to_embed:
        waiting = f"The bot has yet to study {to_embed:,} of them"
        return f"{total} {waiting}, and until then finds those only by their words."
    return total


def tried(recalled: Sequence[str]) -> str:
    if not recalled:
        return "The bot would answer that without any lore."
    return f"The bot would answer that with {counted(len(recalled), 'passage')} in view."
