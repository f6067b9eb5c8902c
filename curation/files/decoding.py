"""From bytes to text."""

import re
from typing import NamedTuple
from unicodedata import normalize

from curation.errors import InputError
from curation.files.sources import File, bytes_of

_WESTERN = ("cp1252", "mac-roman")
# Among all that chardet knows, it takes English with one accent for Romanian or a DOS code page.
_NARROW = (*_WESTERN, "cp1251", "cp932", "gb18030", "cp949")
_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32")
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}")
_WESTERN_IN_UTF_8 = re.compile(rb"(?:[\xc2\xc3]|\xe2\x80)[\x80-\xbf]")
_WHOLE_WORD = re.compile(r"\W?(?:\w{3,}|\w+’\w{1,2})\W*")
_UNUSUAL = re.compile(r"[^\x00-\x7fß-ÿ\xa0‘’“”–—…•°µ±×£€§®©™½¼¾²³]")
_ODD_WORD = re.compile(r"(?<![^\s,;\"])[^\s,;\"]{0,30}[^\x00-\x7f][^\s,;\"]{0,30}")
_ODD_LINE = re.compile(rb"[^\n\r]{0,60}[\x80-\xff][^\n\r]{0,60}")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_SAMPLE = 200_000


class Decoded(NamedTuple):
    """`doubt` is for the user, where the encoding had to be guessed."""

    text: str
    doubt: str


def read_text(file: File) -> str:
    return decode(file).text


def decode(file: File, encoding: str | None = None) -> Decoded:
    content = bytes_of(file)
    used = encoding or ("utf-8" if content.isascii() and 0 not in content[:1000] else _encoding_of(content))
    if not used or "\x00\x00" in content[:32].decode(used, "replace"):
        raise InputError(f"{file}: this is not a text file. Save it as UTF-8.")
    try:
        text = content.decode(used)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file}, line {line}: it is not in the encoding {used}. Save the file as UTF-8.") from error
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\x00", "")
    # Files that were joined end to end each bring their byte-order mark.
    text = text.replace("\n\ufeff", "\n")
    if encoding or str(used).startswith("utf") or not (word := _ODD_WORD.search(text)):
        return Decoded(text, "")
    return Decoded(text, f"it was read as {used}, which gives {word[0]!r}. If that is wrong, use --encoding.")


def tidied(text: str) -> str:
    """Without the differences that no reader sees: how accents, spaces and line ends are stored, NULs and colours."""
    text = _COLOUR.sub("", text).replace("\x00", "").replace("\r\n", "\n").replace("\xa0", " ")
    return normalize("NFC", text).strip()


def _encoding_of(content: bytes) -> str | None:
    import chardet

    if content[:1000].count(0) > len(content[:1000]) / 4 or content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return chardet.detect(content, include_encodings=_WIDE, compat_names=False)["encoding"]
    # chardet calls UTF-8 with a stray control character binary.
    unmarked = content.decode(errors="replace")
    if not (damaged := unmarked.count("\ufffd") - content.count("\ufffd".encode())):
        return "utf-8"
    # It reads only the beginning, where a large file may have nothing but ASCII.
    start = max(unmarked.index("\ufffd") - 100, 0)
    sample = b"\n".join(_ODD_LINE.findall(content, start, start + _SAMPLE))
    if len(_WESTERN_IN_UTF_8.findall(content)) >= damaged:
        return "utf-8"
    if _OTHER_SCRIPT.search(sample):
        return chardet.detect(sample, include_encodings=_NARROW, compat_names=False)["encoding"]
    return max(_WESTERN, key=lambda name: _plausibility(sample.decode(name, "replace")))


def _plausibility(text: str) -> tuple[int, float]:
    """chardet cannot tell these two apart by a few accents. The characters and words that English uses can."""
    from wordfreq import zipf_frequency

    # wordfreq would rate a word with a mark inside by its halves.
    words = [word for word in _ODD_WORD.findall(text)[:200] if _WHOLE_WORD.fullmatch(word)]
    return -len(_UNUSUAL.findall(text)), sum(zipf_frequency(word, "en") for word in words)
