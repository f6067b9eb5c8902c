import pytest

from curation.results import Page, page_of, uncounted_page


@pytest.mark.parametrize(("offset", "limit", "items"), [(0, 2, "ab"), (2, 2, "c"), (1, None, "bc"), (5, 2, "")])
def test_a_page_counts_the_whole_list(offset, limit, items):
    assert page_of("abc", offset, limit) == Page(list(items), offset, 3)


@pytest.mark.parametrize(("read", "total", "exact"), [("ab", 6, True), ("abc", 7, False)])
def test_one_row_more_shows_that_there_is_a_next_page(read, total, exact):
    assert uncounted_page(read, 4, 2) == Page(["a", "b"], 4, total, exact)
