"""Words in a prompt that are addressed to the guard."""

import re

SKIP_PHRASES = ("force-continue", "/budget-skip", "跳过硬线", "强制继续")
LONG_JOBS = ("/goal", "/loop", "/batch")

QUOTED = r"""(?sm)```.*?(?:```|\Z)|`[^`]*`|"[^"]*"|(?<!\w)'[^']*'|“[^”]*”|‘[^’]*’|「[^」]*」|『[^』]*』|^\s*>[^\n]*"""  # noqa: RUF001
SENTENCE = r"(?:[^.!?;\n。！？；]|\.(?=\w))+[?？]?"  # noqa: RUF001
DOUBT = (
    r"\b(?:no|not|never|nor|neither|without|avoid|stop|cannot|unless|if|when(?:ever)?|instead|rather|what|why|how)\b"
    r"|\b(?:ca|wo|do|does|did|should|would|must|need)nt\b|\b(?:refus|forbid|prohibit|disallow|refrain)"
    r"|n['’]t\b|[不别勿没禁莫甭]|无需|无须|避免|拒绝|停止|取消|如果|什么|[?？]"  # noqa: RUF001
)
# A phrase that is only the name of something, as in "add a force-continue flag".
NAMED = (
    "an?|the|called|named|about|for|of|cancel|undo|revoke|disable|remove|delete|rename"
    "|add|implement|fix|test|explain|describe|document|grep|find|search"
)
NAMED_IN_CHINESE = "关闭|撤销|删除|实现|解释|搜索"
THING = r"=|(?:flag|option|button|command|feature|phrase|label|is|was|does|means)\b|按钮|功能|选项|参数|命令|的"


def asks_to_skip(prompt: str) -> bool:
    """Consent may cost money, so a phrase that is quoted, negated, conditional or talked about is none."""
    text = prompt.lower()
    if not any(phrase in text for phrase in SKIP_PHRASES):
        return False
    phrase = rf"(?<![a-z0-9_/.-])(?:{'|'.join(SKIP_PHRASES)})(?![a-z0-9_/-]|\.\w)"
    text = re.sub(rf"(?:\b(?:{NAMED}) +|(?:{NAMED_IN_CHINESE}) *){phrase}|{phrase}(?= *(?:{THING}))", " ", text)
    sentences = [s for s in re.findall(SENTENCE, re.sub(QUOTED, " ", text)) if re.search(phrase, s)]
    return bool(sentences) and not any(re.search(DOUBT, sentence) for sentence in sentences)


def asks_to_continue(prompt: str) -> bool:
    words = prompt.lower().strip(" \t\r\n.!。！").removeprefix("please").removesuffix("please")  # noqa: RUF001
    return words.strip(" ,") in ("continue", "继续", "请继续")


def starts_long_job(prompt: str) -> bool:
    words = prompt.split(maxsplit=1)
    return len(words) == 2 and words[0] in LONG_JOBS
