"""Codex."""

TRANSCRIPT_SIGNATURE = rb'\A(?:\xef\xbb\xbf)?\s*\{.{0,200}?"type": ?"session_meta"'
