"""GitHub Copilot CLI."""

TRANSCRIPT_SIGNATURE = rb'\A(?:\xef\xbb\xbf)?\s*\{"type": ?"session\.start", ?"data":'
