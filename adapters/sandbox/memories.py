"""`/memories` in the terminal: lists and deletes the user's own notes."""

from adapters.sandbox.server import Sandbox

COMMAND = "/memories"
_USAGE = f"“{COMMAND} delete 1” deletes the first note, and “{COMMAND} delete all” every one."


async def run_memories(sandbox: Sandbox, arguments: list[str]) -> list[str]:
    """Returns the lines to show."""
    listing = await sandbox.own_notes()
    notes = {str(number): note for number, note in enumerate(listing.notes, 1)}
    match arguments:
        case _ if listing.refusal:
            return [listing.text]
        case [] if notes:
            return [*(f"{number}. {note.text}" for number, note in notes.items()), _USAGE]
        case []:
            example = f"{await sandbox.bot_name()}, remember that I like tea"
            return [f"The bot has no notes about you. Try “{example}”."]
        case ["delete", "all"]:
            return [(await sandbox.delete_own_note(None)).text]
        case ["delete", number] if number in notes:
            return [(await sandbox.delete_own_note(notes[number].id)).text]
        case ["delete", _]:
            return [f"There is no note with that number. {COMMAND} lists your notes."]
        case _:
            return [_USAGE]
