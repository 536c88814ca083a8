"""Codex on the rig."""
