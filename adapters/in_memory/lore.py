"""Lore that lives in memory."""


class MemoryLore:
    pass
