"""Cursor. Written from its documented payloads, and not tried on the real client."""

TRANSCRIPT_SIGNATURE = (
    rb'\A(?:\xef\xbb\xbf)?\s*\{(?:"role": ?"(?:user|assistant)", ?"message": ?\{"content":|"type": ?"turn_ended")'
)
