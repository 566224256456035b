"""Email addresses in one sentence, told apart from the code that also holds an `@`."""

import re
from collections.abc import Iterator

from email_validator import EmailNotValidError, validate_email

from guard.checks.pii.hit import LOGIN_CHARACTER, Hit

_REACH = 200

_LETTER = "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f"
_EMAIL = re.compile(
    rf"""[{_LETTER}0-9] (?:[{_LETTER}0-9_%+-] | \.(?!\.) | (?<=[{_LETTER}])'(?=[{_LETTER}])){{0,63}}+
    @ (?:[{_LETTER}0-9-]{{1,63}}+\.){{1,8}} [A-Za-z]{{2,24}}+""",
    re.VERBOSE,
)
_NO_MAILBOX = re.compile(
    r"""(?:git|.*\.git)@.*
    | .*@v?[0-9]+\.(?:[0-9]+|x)[.-].*(?<!\.com)(?<!\.net)(?<!\.cn)  # a package's version
    | .*\.(?:png|jpe?g|gif|svg|webp|avif|ico|[cm]?js|tsx?|css|json|ya?ml|html|tgz|gz|jar|service|socket|timer)""",
    re.VERBOSE,
)

_LOGIN_BEFORE = re.compile(
    rf"""(?: ://(?:{LOGIN_CHARACTER}|:|(?<=//)<[\w-]++>:)*
    | (?<![\w-]) (?:ssh|autossh|ssh-copy-id|sftp|sshfs|mosh|kinit|ProxyJump)
      (?: \ +-[\w-]++ (?:[ =](?:"[^"]*+"|[^\s-]\S*+))? )* (?:\ (?:in)?to|\ (?:in\ )?as)? \ +["'`]? (?:[\w.@:-]++,)?
    )\Z""",
    re.VERBOSE | re.IGNORECASE,
)
_REMOTE_PATH = re.compile(r":(?:[/~]|[\w./-]{1,100}+(?<=\.git))", re.ASCII)
_COPY_COMMAND = re.compile(r"(?<![\w-])(?:scp|rsync|sshfs|git (?:clone|remote|push|pull|fetch)) ")

_MAIL_SUFFIX = re.compile(r"com|org|net|edu|gov|mil|info|biz|dev|app|xyz|tech|email|[a-z]{2}")
_CALL_OR_INDEX = re.compile(r"\(|_[a-z]|\[[-:.]")
_ASSIGNMENT = re.compile(r"""(?:[\w\]] [-+*/]?= |^\s*+return )[^"'#]*+\Z""")
_ONE_LETTER_OBJECT = re.compile(r"[a-z][0-9]?\.[a-z]+")


def emails(sentence: str) -> Iterator[Hit]:
    """Addresses by syntax, wherever they stand. Logins, file names, versions and matrix products are none."""
    if "@" not in sentence:
        return
    for match in _EMAIL.finditer(sentence):
        address = match[0].lower()
        before = sentence[max(0, match.start() - _REACH) : match.start()]
        after = sentence[match.end() : match.end() + _REACH]
        if _NO_MAILBOX.fullmatch(address) or _is_login(before, after) or _is_product(before, address, after):
            continue
        try:
            validate_email(address, check_deliverability=False, test_environment=True)
        except EmailNotValidError:
            continue
        yield Hit("email", *match.span(), address)


def _is_login(before: str, after: str) -> bool:
    """Whether it stands where a URL, `ssh` or a command that copies files takes `user@host`."""
    if _LOGIN_BEFORE.search(before) or _REMOTE_PATH.match(after):
        return True
    return after.startswith(":") and _COPY_COMMAND.search(before) is not None


def _is_product(before: str, address: str, after: str) -> bool:
    """Whether the part after the `@` is an expression, as in `W@x.mean()` or `y = h@self.fc`, and not a domain.

    An ending that mail domains often have needs two signs of code, and any other ending needs one.
    """
    if "mail" in before.lower():
        return False
    domain = address.partition("@")[2]
    assigned, called = _ASSIGNMENT.search(before), _CALL_OR_INDEX.match(after)
    if _MAIL_SUFFIX.fullmatch(domain.rpartition(".")[2]):
        return bool(assigned and (called or domain.startswith("self.")))
    return bool(assigned or called or _ONE_LETTER_OBJECT.fullmatch(domain))
