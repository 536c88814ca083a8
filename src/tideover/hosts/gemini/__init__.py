"""Gemini CLI."""

TRANSCRIPT_SIGNATURE = rb'\A(?:\xef\xbb\xbf)?\s*\{"sessionId": ?"[^"]*", ?"projectHash":'
