"""Calibrations of the converted presets, computed ahead so that those start fully calibrated."""
