"""The subject, date and text of a saved e-mail."""

import re
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import Message
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any, NamedTuple

from curation.errors import InputError
from curation.files import limits
from curation.files.decoding import decode
from curation.files.markup import html_text
from curation.files.sources import File, Upload, bytes_of

# The library takes time by the square of a header's length.
_LONGEST_HEADER = 2000
# RFC 2045 lets a mail server pad a soft line break, which the library does not expect.
_PADDED_BREAK = re.compile(rb"=[ \t]{1,80}\n")
# A signature ends with the mail, or where an earlier one begins.
_EARLIER = r"(?:>|From: |[-_]{5}|On .{1,200} wrote:$|Begin forwarded)"
_SIGNATURE = re.compile(rf"^-- $(?:\n(?!{_EARLIER}).*+){{0,12}}+(?=\s*+(?:\Z|^{_EARLIER}))", re.MULTILINE)
# How Outlook shows pictures and links in plain text, and who had an earlier mail.
_ADDRESSES = re.compile(
    r"\[cid:[^\]\n]{1,200}\]|<(?:https?://|mailto:|tel:)[^<>\s]{1,4000}>"
    r"|^(?:(?:_{10,99}|-{5,20} ?(?:Original|Forwarded) [Mm]essage ?-{5,20})\s{1,4})?"
    r"From: .*\n(?:Sent|Date): .*\n(?:(?:To|Cc): .*\n)++(?:Subject: )?",
    re.MULTILINE,
)
# A plain part that is so many times shorter than the HTML only says to read that.
_STUB = 3
_QUOTE_MARKS = re.compile(r"^(?:> ?)+", re.MULTILINE)
_FLOWED = re.compile(r"(?<!^--) \n ?(?!\n)", re.MULTILINE)


class Mail(NamedTuple):
    """An e-mail. `date` is the sender's day in ISO form, and `doubt` a warning for the user."""

    subject: str
    date: str | None
    text: str
    doubt: str


def read_mail(file: File, encoding: str | None = None) -> Mail:
    """Read an e-mail with what it quotes or forwards, but without its signature and attached files."""
    message = _parsed(file)
    if not any(name in message for name in ("From", "Date", "Subject", "Content-Type")):
        raise InputError(f"{file}: this is not an e-mail, since it has no sender, date or subject.")
    attached = list[str]()
    text, date = _body(file, message, encoding, attached), None
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(str(message.get("Date", ""))).date().isoformat()
    doubt = f"its attachments were not read: {', '.join(map(repr, attached[:10]))}." * bool(attached)
    subject = next((value for name, value in message.raw_items() if name.lower() == "subject"), "")
    return Mail(_header(subject), date, text, doubt)


def _parsed(file: File) -> Message:
    content, parts = bytes_of(file).replace(b"\r\n", b"\n").replace(b"\r", b"\n"), count(1)
    if content.count(b"\n") > limits.MAIL_LINES:
        raise InputError(f"{file}: it has more than {limits.MAIL_LINES:,} lines, the limit.")

    class Part(Message):
        """A part that holds the parser to the limits, since each is attached as soon as it begins."""

        depth = 0

        def attach(self, payload: Any) -> None:
            payload.depth = self.depth + 1
            if payload.depth > limits.MAIL_DEPTH:
                raise RecursionError
            if next(parts) > limits.MAIL_PARTS:
                raise InputError(f"{file}: it has more than {limits.MAIL_PARTS:,} parts, the limit.")
            super().attach(payload)

        def set_raw(self, name: str, value: str) -> None:
            super().set_raw(name, value[:_LONGEST_HEADER])

    return message_from_bytes(_PADDED_BREAK.sub(b"=\n", content).removeprefix(b"\xef\xbb\xbf").lstrip(), Part)


def _header(written: str) -> str:
    """Return a header's text, with its encoded words decoded."""
    with suppress(UnicodeError):
        # Headers should be ASCII, but some programs write them in UTF-8.
        written = written.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    return str(policy.default.header_factory("Subject", " ".join(written.split())))


def _body(file: File, part: Any, encoding: str | None, attached: list[str]) -> str:
    """Return a part's text, and add the names of attached files to `attached`."""
    if part.is_multipart():
        texts = [text for one in part.get_payload() if (text := _body(file, one, encoding, attached))]
        if part.get_content_subtype() == "alternative" and texts:
            longest = max(map(len, texts))
            return next(text for text in texts if len(text) * _STUB > longest)
        return "\n\n".join(texts)
    # A part whose boundary is missing has no parts, but still has its text.
    kind = "text/plain" if part.get_content_maintype() == "multipart" else part.get_content_type()
    is_attached = part.get_content_disposition() == "attachment"
    if is_attached or kind not in {"text/plain", "text/html"}:
        # Other pictures are mostly logos.
        if is_attached or (part.get_filename() and not kind.startswith("image/")):
            attached.append(_header(part.get_filename() or kind)[:80])
        return ""
    text = _decoded(Upload(str(file), part.get_payload(decode=True) or b""), part.get_content_charset(), encoding)
    if kind == "text/html":
        return _ADDRESSES.sub("", html_text(text))
    text = _QUOTE_MARKS.sub("", _SIGNATURE.sub("", text))
    if str(part.get_param("format")).lower() == "flowed":
        text = _FLOWED.sub("" if str(part.get_param("delsp")).lower() == "yes" else " ", text)
    return _ADDRESSES.sub("", text).strip()


def _decoded(content: Upload, declared: str | None, given: str | None) -> str:
    # What calls itself Latin-1 is nearly always Windows-1252, and some programs declare ASCII whatever they send.
    with suppress(InputError):
        return decode(content, given or ("cp1252" if declared == "iso-8859-1" else declared)).text
    return decode(content, given).text
