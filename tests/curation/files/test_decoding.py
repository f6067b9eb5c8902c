import pytest

from curation import InputError
from curation.files.decoding import decode, tidied
from curation.files.sources import Upload

WESTERN = ["The café door", "It read 5 °C", "It didn’t close", "He said “stop”", "Señor Peña", "Citroën", "• one — two"]
OTHERS = [("Насос остановился ночью", "cp1251"), ("ポンプが故障した", "cp932"), ("水泵发生故障", "gbk")]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"]


@pytest.mark.parametrize(
    ("words", "encoding"),
    [*((words, name) for words in WESTERN for name in ("cp1252", "mac-roman")), *OTHERS]
    + [("café", name) for name in UNICODE],
)
def test_a_few_characters_tell_the_encoding(words, encoding):
    text = f"id,text\n1,The pump leaked at the seal.\n2,{words}\n"
    decoded = decode(Upload("a.csv", text.encode(encoding)))
    assert (decoded.text, bool(decoded.doubt)) == (text, encoding not in UNICODE)


def test_an_accent_far_into_the_file_counts():
    assert decode(Upload("a.txt", ("A leak.\n" * 50_000 + "café").encode("mac-roman"))).text.endswith("café")


def test_a_guess_is_shown_and_can_be_overruled():
    file = Upload("a.txt", "Plzeň".encode("cp1250"))
    assert "which gives 'Plzeò'. If that is wrong, use --encoding" in decode(file).doubt
    assert decode(file, "cp1250") == ("Plzeň", "")


def test_a_line_in_another_encoding_is_named():
    with pytest.raises(InputError, match=r"a\.txt, line 2: it is not in the encoding utf-8"):
        decode(Upload("a.txt", "café crème\n".encode() + "café".encode("cp1252")))


def test_what_no_reader_sees_makes_no_difference():
    assert tidied(" \x1b[32mcafe\u0301\xa0door\x1b[0m\r\nstuck\x00") == "café door\nstuck"
