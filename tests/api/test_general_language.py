def test_an_uploaded_corpus_serves_until_it_is_reset(empty, service_of, ended):
    service = service_of(empty)
    client = service.client()
    client.post("/api/reference", files={"files": ("short.txt", b"The door was open.")}).raise_for_status()
    sent = client.post("/models/reference", files={"files": ("long.txt", b"The door was open. " * 2500)})
    assert sent.headers["Location"] == "/models/reference"
    with service.jobs as jobs:
        enough, too_little = (ended(jobs, job) for job in jobs.list())
    assert (enough.error, "needs 10,000 words or more" in too_little.error) == (None, True)
    assert client.get("/api/reference").json() == {"words": 10_000}
    assert "with 10,000 words" in client.get("/models/reference").text
    client.post("/models/reference/reset")
    assert "word lists of wordfreq are in use" in client.get("/models/reference").text
