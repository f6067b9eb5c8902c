from datetime import timedelta

import pytest
from sqlmodel import select

from api.jobs import watching
from api.jobs.client import Jobs
from curation import TermtideError
from curation.files import limits
from models.columns import now
from models.jobs import JobFile
from tests.contents import tables_with


@pytest.fixture
def look(empty, monkeypatch):
    """Looks at the folder some seconds later, and gives the files of each new job."""
    empty.settings = empty.settings.model_copy(update={"watch_folder": "../inbox"})
    clock, seen = [now()], set()
    monkeypatch.setattr(watching, "now", lambda: clock[0])

    def look_(seconds=60):
        clock[0] += timedelta(seconds=seconds)
        watching.look(empty)
        with empty.database.read() as session:
            files = session.exec(select(JobFile).order_by(JobFile.position)).all()
        new = {file.job_id for file in files} - seen
        seen.update(new)
        return sorted([file.name for file in files if file.job_id == job_id] for job_id in new)

    return look_


def test_a_file_is_taken_once_it_lies_still_and_again_when_it_changes(look, write):
    write("inbox/june.csv", "text\nA pump")
    assert look() == []
    write("inbox/june.csv", "text\nA pump leaked.\n")
    assert look() == []
    assert look(seconds=1) == []
    assert look() == [["june.csv"]]
    assert look() == []
    write("inbox/june.csv", "text\nA pump leaked.\nA valve stuck.\n")
    assert (look(), look(), look()) == ([], [["june.csv"]], [])


def test_documents_make_one_batch_and_each_table_its_own(look, write):
    for name, text in {"a.txt": "A leak.", "site/b.txt": "A crack.", "empty.txt": "", "june.csv": "text\nx"}.items():
        folder = write(f"inbox/{name}", text).parent
    for name in ("july.dat", "may.txt"):
        write(f"inbox/{name}", "id|text\nA1|A leak.")
    for ignored in (".june.csv", "~$june.xlsx", "june.csv.part"):
        write(f"inbox/{ignored}", "text\nx")
    (folder / "link.txt").symlink_to(write("elsewhere.txt", "Not a report."))
    batches = [["a.txt", "empty.txt", "site/b.txt"], ["july.dat"], ["june.csv"], ["may.txt"]]
    assert (look(), look(), look()) == ([], batches, [])


def test_a_file_that_cannot_be_read_fails_once(look, write, empty, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 3)
    write("inbox/june.csv", "text\nA leak.")
    assert (look(), look(), look()) == ([], [], [])
    [job] = Jobs(empty).list()
    assert job.error.startswith("june.csv: it is larger than")
    with pytest.raises(TermtideError, match=r"no file to try again with.*read again once it changes"):
        Jobs(empty).retry(job.id)


def test_a_missing_folder_is_named(look):
    with pytest.raises(TermtideError, match="inbox is not a folder"):
        look()


def test_a_kind_of_file_that_is_not_read_is_named_once(look, write, empty):
    write("inbox/june.doc", b"\xd0\xcf")
    assert (look(), look(), look()) == ([], [], [])
    assert [job.error for job in Jobs(empty).list()] == ["june.doc: this kind of file is not read. Save it as DOCX."]


def test_a_files_name_is_not_kept_so_an_erasure_leaves_none(empty, look, write):
    write("inbox/Ann Quarles.txt", "The valve stuck.")
    assert (look(), look()) == ([], [["Ann Quarles.txt"]])
    empty.keeping.erase(["Quarles"])
    assert (look(), look(), tables_with(empty, "quarles")) == ([], [], set())
