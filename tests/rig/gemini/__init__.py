"""Gemini CLI on the rig."""
