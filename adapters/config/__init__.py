"""The host's settings, the settings file and character cards."""
