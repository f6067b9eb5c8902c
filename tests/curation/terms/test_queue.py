from curation import Status
from curation.terms.queue import Waiting, arrange


def waiting(texts, scores):
    return [Waiting(id_, frozenset(text.split()), s) for id_, (text, s) in enumerate(zip(texts, scores, strict=True))]


def test_near_twins_are_kept_apart():
    texts = ["fuel pump", "fuel pump seal", "pump", "gasket", "relief valve", "strainer", "snubber"]
    order = arrange(waiting(texts, [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3]))
    assert [texts[id_] for id_ in order[:5]] == ["fuel pump", "gasket", "relief valve", "strainer", "fuel pump seal"]
    assert sorted(order) == list(range(7))


def test_every_twentieth_question_is_one_that_teaches():
    order = arrange(waiting(map(str, range(200)), [1 - n / 200 for n in range(200)]))
    assert order[:21] == [*range(19), 109, 19]


def test_the_order_holds_while_the_head_is_decided(workspace, answer):
    before = workspace.terms(status=Status.PENDING)
    assert [term.score for term in before] != sorted((term.score for term in before), reverse=True)
    for term in before[:5]:
        answer(workspace, term, "accept")
    assert workspace.terms(status=Status.PENDING, limit=30) == before[5:35]
