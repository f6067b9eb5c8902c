import pytest

from curation.settings import Settings
from curation.summaries.extracting import Sentences, retraction_in, summary_of


@pytest.mark.parametrize(
    ("sentence", "retracts"),
    [
        ("This event notification is being retracted.", True),
        ("Therefore, EN 51234 made on 3 May is hereby withdrawn.", True),
        ("This LER is being retracted.", True),
        ("The operator is retracting its earlier report.", True),
        ("* * * RETRACTION FROM THE SHIFT MANAGER AT 1200 * * *", True),
        ("After an evaluation, this LER is formally withdrawn.", True),
        ("This submittal serves to cancel LER 12-345-00.", True),
        ("The notification made to report the shutdown is hereby retracted.", True),
        ("In order to test the interlock, a rod is withdrawn.", False),
        ("The probes were incapable of retracting in the event of an accident.", False),
        ("The notification was not retracted.", False),
        ("The landing gear was retracted.", False),
        ("During the event, the control rods were withdrawn.", False),
        ("Retraction of the flaps took a minute.", False),
    ],
)
def test_only_a_report_s_retraction_is_one(sentence, retracts):
    assert bool(retraction_in([sentence])) == retracts


def test_a_summary_keeps_the_retraction():
    text = (
        "The cooling pump was declared inoperable. The pump had failed its flow test. The standby pump was started. "
        "The flow gauge of the pump had been wrong.\n\n* * * RETRACTION * * *\n\nThis notification is retracted."
    )
    summary = summary_of(Sentences.of(text, Settings().pinned_encoder))
    assert "pump" in summary
    assert summary.endswith("This notification is retracted.")
