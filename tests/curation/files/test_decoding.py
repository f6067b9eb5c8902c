import pytest

from curation import InputError
from curation.files.decoding import decode, tidied
from curation.files.sources import Upload

WESTERN = ["The café door", "It read 5 °C", "It didn’t close", "He said “stop”", "Señor Peña", "Citroën", "• one — two"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_a_few_characters_tell_the_encoding(encoding):
    for text in (*WESTERN, *(f"id,text\n1,The pump leaked at the seal.\n2,{words}\n" for words in WESTERN)):
        decoded = decode(Upload("a.csv", text.encode(encoding)))
        assert (decoded.text, bool(decoded.doubt)) == (text, encoding not in UNICODE)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_into_the_file_counts(encoding):
    assert decode(Upload("a.txt", ("A leak.\n" * 50_000 + "café").encode(encoding))).text.endswith("café")


@pytest.mark.parametrize(("word", "encoding", "misread"), [("Plzeň", "cp1250", "Plzeò"), ("café", "mac-roman", "cafŽ")])
def test_a_guess_is_shown_and_can_be_overruled(word, encoding, misread):
    file = Upload("a.txt", word.encode(encoding))
    assert f"which gives {misread!r}. If that is wrong, name its encoding with --encoding" in decode(file).doubt
    assert decode(file, encoding) == (word, "")


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        ("A leak.\nšťáva".encode("cp1250"), None, "line 2: it is not in the encoding cp1252.*--encoding"),
        (bytes(range(32)), None, "not a text file"),
        (b"A leak.", "klingon", "No encoding is called 'klingon'"),
    ],
)
def test_what_cannot_be_decoded_says_why(content, encoding, message):
    with pytest.raises(InputError, match=message):
        decode(Upload("a.txt", content), encoding)


def test_text_that_is_taken_for_binary_is_read_once_its_encoding_is_named():
    assert tidied(decode(Upload("a.txt", b"\x1b[31mA leak.\x1b[0m"), "utf-8").text) == "A leak."


def test_what_no_reader_sees_makes_no_difference():
    assert tidied(" \x1b[32mcafe\u0301\xa0door\x1b[0m\r\nstuck\x00") == "café door\nstuck"
