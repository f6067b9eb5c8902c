import io

import pytest
from openpyxl import load_workbook

from curation import InputError
from curation.files.spreadsheets import as_xlsx


def test_text_too_long_for_a_cell_is_refused_unless_it_may_be_cut():
    rows = [["x" * 40_000]]
    with pytest.raises(InputError, match="Row 2 has 40,000 characters under 'definition'"):
        as_xlsx(["definition"], rows)
    assert load_workbook(io.BytesIO(as_xlsx(["definition"], rows, cut=True))).active["A2"].value == "x" * 32_766 + "…"
