from curation import ReadingOptions
from models.vocabulary import Status


def test_tasks_from_before_a_correction_of_the_language_still_count(desk_for, empty, studio, sample):
    empty.ingest([sample[0].with_name("languages") / "fr.jsonl"], options=ReadingOptions(language="en"))
    desk = desk_for(empty, studio).configure(encoder=empty.settings.encoder)
    desk.sync()
    early, late, *_ = desk.waiting()
    annotation = desk.answer(early, "accept")
    desk.sync()
    desk.answer(late, "accept")
    empty.keeping.set_language("fr", batch="fr")
    desk.edit(annotation, "reject")
    desk.sync()
    terms = [empty.term(task["data"]["candidate"]) for task in (early, late)]
    assert [(one.language, one.status) for one in terms] == [("fr", Status.REJECTED), ("fr", Status.ACCEPTED)]
    assert (desk.notes, desk.queue(), len(desk.queue("French term"))) == ([], [], 6)
