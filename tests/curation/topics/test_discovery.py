import numpy as np
from scipy import sparse

from curation.topics.discovery import seed_lists
from curation.topics.documents import Documents
from curation.topics.phrases import Phrases


def test_a_term_joins_the_topic_where_it_is_over_represented_and_related_others_form_a_seed():
    phrases = [["seal", "alarm"], ["seal", "alarm"], ["cell", "charger", "alarm"], ["cell", "charger"], ["alarm"], []]
    vectors = np.repeat(np.eye(3, dtype=np.float32), 2, axis=0)
    pool = Documents(np.arange(6), vectors, sparse.csr_array(vectors))
    found = Phrases(dict(enumerate(phrases)), {"seal", "alarm", "cell", "charger"})
    assert seed_lists([(["pump"], {0, 1})], found, pool) == [["pump", "seal"], ["cell", "charger"]]
