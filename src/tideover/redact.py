"""Removes secrets from text, by their own shape or by what stands before them."""

import re

from tideover.redact_values import NAME, spans

MASK = "[redacted]"

_TOKENS = (
    r"sk-[\w-]{20,}",  # Anthropic, OpenAI and their imitators
    r"(?:[sr]k_(?:live|test)|whsec)_\w{8,}",  # Stripe
    r"(?:gh[pousr]|github_pat)_\w{20,}",
    r"gl(?:pat|rt|dt|ptt)-[\w.-]{16,}",  # GitLab
    r"(?:xox[a-z]|xapp)-[\w-]{10,}",  # Slack
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}",  # AWS
    r"(?:AIza|ya29\.|GOCSPX-|1//0)[\w.-]{20,}",  # Google
    r"(?:npm|hf|gsk|r8|shpat|shpss|do[por]_v1|lin_api|ntn|sbp|glsa)_[A-Za-z0-9]{24,}\w*",
    r"(?:pypi-AgE|xai-|pplx-|tskey-|dckr_pat_|sntry[su]_|hv[sb]\.|ATATT|AGE-SECRET-KEY-|sb_secret_)[\w=+/-]{20,}",
    r"(?:SK|dapi|key-)[0-9a-f]{32}",  # Twilio, Databricks, Mailgun
    r"SG\.[\w-]{16,}\.[\w-]{16,}",  # SendGrid
    r"(?:bot)?\d{8,10}:AA[\w-]{30,}",  # Telegram
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",  # JSON web tokens
)
_SHORT_NAME = (
    r"(?:[_.-](?:key(?:-data)?|pass|pwd?|pat|auth)|(?<![a-z])pass(?==)|(?-i:(?<=[a-z])P(?:ass|wd))"
    r"|(?<![a-z])pwd?(?![:=] ?[/~])|(?<=\")auth(?=\": ?\"[\w+/=]{16}))"
)
# Between a name and its value: the end of a string, a subscript or Markdown's emphasis, and then a sign.
_IS = r"""(?:_\w{1,20})?\\?["'`]?\]?\*{0,2}[ \t]{0,9}(?::=|=>|=(?!=)|:(?!:)|\uff1a)(?:\*\*(?= ))?[ \t]*"""
_VALUE = r"""(?P<secret>\\?"[^"\n]+"|'[^'\n]+'|["']?[^\s"']+)"""
_RANDOM = r"(?P<secret>(?=[^\s\d]{0,40}\d)[^\s\"'`]{6,})"

# Each pattern's group `secret` is what goes. Repeats before it are bounded, so that time stays linear.
_PATTERNS = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"(?s)(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z ]{0,50}-----|\Z))",
        rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%3D)|(?<=%20))(?P<secret>{'|'.join(_TOKENS)})",
        r"://[^\s/:@]{0,100}:(?P<secret>[^\s/]{1,300}|(?!\d+/)[^\s@]{1,300})(?=@)",
        r"://(?P<secret>[\w-]{20,300})(?=@)",
        r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]+)",
        r"(?i)[?&](?:key|sig|signature|x-amz-signature|auth|code)=(?P<secret>[^\s&\"']{8,})",
        r"(?i)authorization\\?[\"']?[ \t]?[:=][ \t]*\\?[\"']?(?:\w{3,10} )?(?P<secret>[^\s\"']{6,})",
        r"(?i)bearer (?P<secret>(?=[a-z]{0,40}[\d_])[\w.~+/=-]{8,}|[\w.~+/=-]{20,})",
        r"(?i)cookie: ?(?P<secret>[^\s=]{1,100}=[^\n\"']+)",
        rf"(?i)(?:{NAME}|{_SHORT_NAME}){_IS}{_VALUE}",
        r"(?:密码|密碼|密钥|秘钥|口令|令牌|パスワード|トークン) ?[:=\uff1a是为は][ :\uff1a]{0,2}(?P<secret>[!-~]{4,})",
        rf"(?i)<[\w.-]{{0,30}}{NAME}>(?P<secret>[^<]{{1,300}})(?=</)",
        rf"_(?=[A-Z])(?i:{NAME})(?:[\"']?,?\s{{1,40}}\"?value\"?: ?|[\"'], ?(?=[\"'](?![A-Z_]+[\"']))){_VALUE}",
        rf"(?i)(?:--(?:\w{{1,20}}-){{0,3}}{NAME}|\w_{NAME}(?= \S{{20}})|identified by|with password)"
        rf" +(?![-\\]){_VALUE}",
        rf"(?i)\b(?:{NAME}|key) (?:for \S{{1,40}} )?(?:is |was |to )?[\"'`]?{_RANDOM}",
        rf"(?:curl\b[^\n]{{0,300}}? (?:-u|--user)[ =]?[\"']?[^\s:]{{0,100}}:|sshpass -p ?){_VALUE}",
        rf"(?:mysql|mariadb)\w{{0,9}} [^\n]{{0,200}}?(?<= )-p{_VALUE}",
        rf"(?:login|mongo\w{{0,9}})\b[^\n]{{0,200}}? -p {_VALUE}",
        rf"(?:redis-cli\b[^\n]{{0,200}}? -a|sqlcmd\b[^\n]{{0,200}}? -P|htpasswd -\w{{0,4}}b\w{{0,4}} \S+ \S+) {_VALUE}",
        rf"(?:secret set\b[^\n]{{0,200}}? (?:-b|--body)[ =]|-pass(?:in|out|word)? pass:){_VALUE}",
        rf"echo (?:-n )?{_VALUE}(?= ?\| ?(?:sudo -S|[^|\n]{{0,200}}(?:--password-stdin|--with-token|secret set)))",
    )
)
# A reference to a secret is none, and a successor needs it.
_HARMLESS = re.compile(r"""["']?(?:\[redacted\]|\$\{?[A-Z_]+\}?|\$[({]+\w*|true|false|null|None|str)["',;)]*""")


def redact(text: str) -> str:
    text = text.replace("\r\n", "\n")
    edges = [0, *(edge for span in spans(text) if not _HARMLESS.fullmatch(text, *span) for edge in span), len(text)]
    text = MASK.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    for pattern in _PATTERNS:
        text = pattern.sub(_mask, text)
    return text


def _mask(match: re.Match[str]) -> str:
    if _HARMLESS.fullmatch(match["secret"]):
        return match[0]
    return match.string[match.start() : match.start("secret")] + MASK
