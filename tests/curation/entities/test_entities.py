import pytest
import spacy

from curation import InputError, TermtideError, Workspace
from curation.entities.finding import checked_kind, find_entities, load_recogniser
from curation.entities.listing import marked_topics
from curation.settings import write_setting
from models.tables import Report


def test_names_are_found_once_a_report_without_articles_amounts_or_headings():
    text = "On 3 May 2020 the Federal Aviation Administration fined Boeing $5,000 in Chicago. Boeing's lawyers paid."
    found = find_entities([Report(id=1, title="Worn Gear Found In Hoist", text=text)], "en_core_web_sm")
    assert sorted((one.text, one.label) for one in found) == [
        ("Boeing", "other"),
        ("Chicago", "place"),
        ("Federal Aviation Administration", "organisation"),
    ]


@pytest.mark.parametrize(
    ("name", "label", "kind"),
    [
        ("Maintenance", "PERSON", None),
        ("reference meter", "PERSON", None),
        ("Nose Gear Strut", "LAW", "other"),
        ("Reactor Protection System", "ORG", "other"),
        ("Department of Energy", "ORG", "organisation"),
        ("Corporation Valve", "ORG", "other"),
        ("Battery Charger", "GPE", "other"),
        ("LAS", "GPE", "other"),
        ("South Carolina", "GPE", "place"),
    ],
)
def test_a_kind_is_given_only_where_the_names_words_bear_it_out(name, label, kind):
    assert checked_kind(name, label) == kind


def test_the_shared_word_encoder_runs_only_for_a_recogniser_that_listens_to_it(tmp_path):
    assert load_recogniser("en_core_web_sm").pipe_names == ["ner"]
    pipeline, listener = spacy.blank("en"), {"@architectures": "spacy.Tok2VecListener.v1", "width": 96}
    pipeline.add_pipe("tok2vec")
    model = pipeline.get_factory_meta("ner").default_config["model"] | {"tok2vec": listener}
    pipeline.add_pipe("ner", config={"model": model}).add_label("PART")
    pipeline.initialize()
    pipeline.to_disk(tmp_path)
    assert load_recogniser(str(tmp_path)).pipe_names == ["tok2vec", "ner"]


def test_an_entity_marks_a_topic_only_where_it_is_unusually_common():
    everywhere, in_two, in_passing = 1, 2, 3
    topics = {name: range(start, start + 10) for name, start in {"a": 0, "b": 10, "c": 20, "d": 30}.items()}
    entities = {report: [everywhere] for report in range(40)}
    for report in [*range(6), *range(10, 15), 20]:
        entities[report].append(in_two)
    entities[30].append(in_passing)
    assert marked_topics(topics, entities, 40) == {in_two: {"a": 6, "b": 5}}


def test_a_pipeline_of_ones_own_groups_topics_and_every_count_has_its_reports(workspace, tmp_path):
    assert workspace.entities.find(reports=["MR-001"]) == 1
    assert workspace.entities.find(reports=["MR-001"]) == 0
    assert workspace.entities.coverage().unsearched == 35
    pipeline = spacy.blank("en")
    patterns = [[{"LOWER": "fire"}, {"LOWER": {"IN": ["door", "doors"]}}], [{"LOWER": "the"}, {"LOWER": "pump"}]]
    pipeline.add_pipe("entity_ruler").add_patterns([{"label": "EQUIPMENT", "pattern": one} for one in patterns])
    pipeline.to_disk(tmp_path / "ours")
    write_setting(workspace.folder, "entity_model", str(tmp_path / "ours"))
    entities = Workspace.open(workspace.folder).entities
    assert (entities.find(), entities.coverage().unsearched, entities.labels()) == (36, 0, ["equipment"])
    [door] = entities.named(search="doors", label="equipment").items
    naming = entities.reports(door.id).items
    assert (door.name.lower(), door.reports) == ("fire door", len(naming))
    assert {report.excerpt.term.lower().removesuffix("s") for report in naming} == {"fire door"}
    [topic] = next(group.topics for group in entities.groups().items if group.entity == door)
    assert "door" in topic.name
    assert entities.reports(door.id, topic=topic.topic_id).total == topic.reports
    with pytest.raises(InputError, match="No entity has the id 'door'"):
        entities.reports("door")


def test_a_pipeline_that_finds_no_entities_is_refused(tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(TermtideError, match="finds no entities"):
        find_entities([], str(tmp_path))
