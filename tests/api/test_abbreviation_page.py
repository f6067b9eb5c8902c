def test_a_term_s_page_links_its_long_forms_and_abbreviations(empty, write, service_of):
    empty.ingest([write("report.txt", "The preventive maintenance (PM) was late.")])
    empty.import_abbreviations(write("list.csv", "short,long,count\nPM,<b>post meridiem</b>,0\n"))
    client, short, long = service_of(empty).client(), empty.term("PM"), empty.term("preventive maintenance")
    page = client.get(f"/terms/{short.id}").text
    assert f'Stands for<dd><a href="/terms/{long.id}">preventive maintenance</a>' in page
    assert "defined 1 time" in page
    assert "Stands for<dd>&lt;b&gt;post meridiem" in page
    assert f'Abbreviated<dd><a href="/terms/{short.id}">PM</a>' in client.get(f"/terms/{long.id}").text
