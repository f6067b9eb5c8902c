from tests.files import rows_in


def test_an_earlier_version_is_shown_as_text(workspace, sample, write, service_of, termtide):
    row = rows_in(sample[0])[0]
    for name, ending in {"marked": " Gap <2 mm.", "final": " Closed."}.items():
        workspace.ingest([write(f"{name}.jsonl", [row | {"text": row["text"] + ending}])])
    client = service_of(workspace).client()

    page = client.get("/reports/MR-001").text
    assert page.index("Closed.") < page.index("from the batch marked") < page.index("Gap &lt;2 mm")
    versions = client.get("/api/reports/MR-001").json()["earlier_versions"]
    assert [(one["batch"], one["source"]) for one in versions] == [
        ("marked", "marked.jsonl"),
        ("batch-1", "batch-1.jsonl"),
    ]
    assert b"Earlier version, " in termtide(workspace.folder, "reports", "show", "MR-001").output
