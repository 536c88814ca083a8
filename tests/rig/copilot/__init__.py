"""Copilot CLI on the rig."""
