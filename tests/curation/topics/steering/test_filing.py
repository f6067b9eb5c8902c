from curation.topics.steering.filing import both_ends


def test_a_reviewer_is_shown_the_last_page_of_a_report_of_any_length():
    text = "word " * 10_000
    assert both_ends(text) == text
    shown = both_ends(f"First. {text}{text}Last.")
    assert (shown[:6], shown[-5:]) == ("First.", "Last.")
    assert "[50,012 characters left out]" in shown
