"""The outside: Discord, llama.cpp, storage, feeds, panel, sandbox, replay, CLI and logs."""
