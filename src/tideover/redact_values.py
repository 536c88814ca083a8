"""Finds the secrets that are more than the one word after a name: those below it, and passwords of several words.

Each finder reads a bounded amount of text before it declines, and what it accepts is not read again.
No group is repeated possessively, since Python before 3.11.5 gets that wrong.
"""

import re
from collections.abc import Iterator

Found = re.Match[str] | None

_KEY = r"(?:api|access|account|private|secret|master|encryption|signing|licen[cs]e)[_ -]?keys?"
NAME = rf"(?:secrets?|token|pass(?:words?|wd|phrase)|credentials?|{_KEY})"
LONGEST_LEAD = 200

_LABEL = (
    rf"(?ai)(?P<name>{NAME}|pass ?(?:code|phrase)|[_.-](?:pass|pwd?)|(?-i:_KEY))(?:_\w{{1,20}})?[\"'`]?\]?\*{{0,2}}"
    r"(?: (?:for|of)(?: (?:[^\s:=]|:(?=\S)){1,120}){1,3}?| \([\w ]{1,40}\))?"
    r"(?:[ \t]{0,9}(?P<sign>:(?![:=])|=(?![=>])|\\(?=\n))\*{0,2}|(?P<verb> (?:is|was|to)(?: now)?):?(?=\s))[ \t]*+"
)
_STRING = r"""(?:"(?:[^"\\\n]|\\.){1,2000}"|'[^'\n]{1,2000}+')(?![ \t]{0,9}:)"""
_STRINGS = rf"\s{{0,80}}+(?P<secret>{_STRING}|[\[(](?:\s{{0,80}}+{_STRING},?)+(?:\s{{0,80}}[\])])?)"
_BLOCK = r"(?P<secret>[|>][-+\d]{0,2} {0,9}\n(?P<indent>[ \t]++).+(?:\n++(?P=indent).+)*)"
_PAST_A_COMMENT = r"(?m)(?P<secret>#.{0,200}+\n[ \t]++[^\n:]{1,2000}+$)"
_ITEMS = r"\n *+(?P<secret>- [^\s:]++(?:\n *+- [^\s:]++(?!.))*)(?!.)"
_LONE_WORD = r"\n{1,2}(?:```\w{0,12}\n)?[ \t]*+(?!```|[#<$-])(?P<secret>\S{4,}+)(?<![:{(])(?=[ \t]*+$)"
_LINES = r"\n(?P<indent>[ \t]*+)(?P<secret>\w(?:[^\n:=(.,]{1,200}+$)(?:\n(?P=indent)(?<=[ \t])[^\n:]++$)*)"
_QUOTED = r"""(?P<secret>"[^"\n]{1,200}"|'[^'\n]{1,200}'|`[^`\n]{1,200}`|\u201c[^\u201d\n]{1,200}\u201d)"""

# A value ends before a comment, an option, an operator or the next name.
_NEXT = r"[ \t]++(?![-#|&<>=(]|[^\s:=]{1,40}[:=])"
_TO_LINE_END = rf"(?P<secret>\S++(?:{_NEXT}\S++)*)"
_PIECE = r"""(?:[^\s,.;"'`)]|[,.;')](?=\w))+"""
_NEW_CLAUSE = r"(?:but|so|then|because|which|please|and (?:then|the|my|i|you|we|it|its|run|use|\w++ (?:the|it|is)))\b"
_TO_CLAUSE_END = rf"(?i)(?P<secret>{_PIECE}(?:{_NEXT}(?!{_NEW_CLAUSE}){_PIECE})*)"
_COMMAND = (
    r"(?:psql|pg_\w+|mysql\w*|make|npm|npx|pnpm|yarn|node|python\d?|pytest|uv|go|cargo|docker|sudo|bundle|rails)\b"
)
_ONLY_WORDS = rf"(?m)(?P<secret>[^\W\d]{{1,40}}+(?! {_COMMAND})(?: \w{{1,40}}+){{1,24}})[ \t]*+$"

_HEADS_A_BLOCK = r"\s*(?:if|elif|for|while|with|class|def|async|except|case|match)\b"
_OPENS_ITS_LINE = r"""[\s*>#-]*(?:export )?["'`]?[\w.-]*"""
_IS_NO_CLAIM = r"(?i)\b(?:if|when|whether|unless|once|until|invalid|wrong|incorrect|bad) (?:[\w']+ ){0,2}$"
_SETS = r"(?i)\b(?:set|reset|changed?|updated?) (?:[\w']+ ){0,3}$"
_DOCUMENTS = r"(?:The|An?|If|(?i:must|should|cannot|required|optional|password)) "
_CODE = r"(?:[Ss]tr(?:ing)?|bytes|await|new)\b|[$<{\[(\"'`*]|[\w.]{1,80}[(\[]|\w{1,40}\.\w|\S{1,80} (?:[=|?+]|or |if )"

# What is said about a password starts with one of these, or with a participle.
_GRAMMAR = (
    "a about after again ahead all already also always an and any anything are as at back be because been before"
    " being both but by can cannot does either enough ever for from given held here how if in inside instead is it its"
    " just kept least less like made may more must neither never no none not nothing now of off on only or our out"
    " over part per please read really reset run sent set should shown so some something still that the their then"
    " there this to too under unless until up used using very via what whatever when where which will with within"
    " without written you your"
)
# These start a password too, as in "correct horse", so they describe one only when no other word follows.
_QUALITIES = (
    "bad blank broken case-sensitive correct different empty fine gone good hidden incorrect insecure invalid known"
    " long lost mandatory null ok okay optional plain plaintext present private public random right safe secret secure"
    " sensitive short strong text undefined unique unknown unset valid weak wrong"
)


def spans(text: str) -> Iterator[tuple[int, int]]:
    """In order, and with no overlap."""
    done = 0
    for label in re.finditer(_LABEL, text):
        if label.start() >= done and (found := _value(label)):
            yield found.span("secret")
            done = found.end("secret")


def _value(label: re.Match[str]) -> Found:
    if label.string.startswith("\n", label.end()):
        return _below(label)
    return _in_prose(label) if label["verb"] else _beside(label)


def _below(label: re.Match[str]) -> Found:
    if re.match(_HEADS_A_BLOCK, _lead(label)) or (label["sign"] == "=" and label[0][-2] != " "):  # an empty variable
        return None
    if found := _after(label, _STRINGS) or _after(label, f"(?m){_LONE_WORD}"):
        return found
    if label["name"].lower() != "secrets" and (items := _after(label, _ITEMS)):  # Compose lists only their names
        return items
    lines = _after(label, f"(?m){_LINES}") if _is_password(label) else None
    # What follows a prompt at the margin, with a capital, is the program's reply.
    is_reply = lines and not lines["indent"] and lines["secret"][0].isupper()
    return None if not lines or is_reply or _describes(lines) else lines


def _beside(label: re.Match[str]) -> Found:
    if found := _after(label, _BLOCK) or _after(label, _PAST_A_COMMENT) or _after(label, rf"(?=[\[(]){_STRINGS}"):
        return found
    lead = _lead(label)
    if not _is_password(label) or _after(label, _CODE) or re.search(_IS_NO_CLAIM, lead):
        return None
    opens_its_line = re.fullmatch(_OPENS_ITS_LINE, lead)
    if re.search(r"\S= *$", label[0]):  # in a shell, the next word is a command
        return _after(label, _ONLY_WORDS) if opens_its_line else None
    if ":param " in lead or _after(label, _DOCUMENTS):
        return None
    return _after(label, _TO_LINE_END if opens_its_line else _TO_CLAUSE_END)


def _in_prose(label: re.Match[str]) -> Found:
    lead = _lead(label)
    if not label["name"].lower().startswith("pass") or re.search(_IS_NO_CLAIM, lead):
        return None
    if label["verb"].lower() == " to" and not re.search(_SETS, lead):
        return None
    if quoted := _after(label, _QUOTED):
        return quoted
    opening = _after(label, r"(?P<secret>\w[^\n,.;:]{0,80})")
    return _after(label, _TO_CLAUSE_END) if opening and not _describes(opening) else None


def _describes(found: re.Match[str]) -> bool:
    """Whether these words say something about a password, and are not one."""
    grammar, qualities = _GRAMMAR.split(), _QUALITIES.split()
    for word in found["secret"].lower().split():
        if word in grammar or re.fullmatch(r"[a-z-]{3,}ed|chars?|characters?", word):
            return True
        if word not in qualities and not re.fullmatch(r"[a-z-]{3,}(?:ly|ing|[ai]ble)|\d{1,3}", word):
            return False
    return True


def _is_password(label: re.Match[str]) -> bool:
    """A token or a key has no spaces."""
    return bool(re.match(r"(?i)[_.-]?p|secret$", label["name"]))


def _lead(label: re.Match[str]) -> str:
    """What stands before the name on its line."""
    return label.string[max(0, label.start() - LONGEST_LEAD) : label.start()].rpartition("\n")[2]


def _after(label: re.Match[str], pattern: str) -> Found:
    return re.compile(pattern).match(label.string, label.end())
