"""Claude Code."""

TRANSCRIPT_SIGNATURE = (
    rb'(?m)^(?:\xef\xbb\xbf)?\{(?:"parentUuid":|(?=.*"(?:sessionId|leafUuid)":).*"type": ?"(?:user|assistant|summary'
    rb'|queue-operation|mode|permission-mode)"|"type": ?"(?:user|assistant)".*"message": ?\{'
    rb'|"type": ?"queue-operation")'
)
