import numpy as np

from benchmarks import recovery
from ldalab import Corpus


def test_a_topic_is_kept_with_seven_of_its_ten_words_whatever_its_number():
    def topics(*firsts):
        return np.array([np.isin(range(60), range(first, first + 10)) for first in firsts], float)

    assert recovery.share_kept(topics(0, 30), topics(33, 0)) == 1
    assert recovery.share_kept(topics(0, 30), topics(34, 0)) == 0.5


def test_topics_come_back_over_the_whole_vocabulary():
    corpus = Corpus.from_ids([[1, 1, 1, 4], [], [1, 4, 1]], n_words=6)
    (topic,) = recovery.fit("ldalab", corpus, 1, seed=0)
    assert np.flatnonzero(topic).tolist() == [1, 4] and topic[1] > topic[4]


def test_stability_compares_every_seed_with_fits_that_lack_different_tenths(monkeypatch):
    corpus, seen, rows = Corpus.from_ids([[d] for d in range(20)], n_words=20), [], []

    def fit(tool, part, n_topics, seed):
        """One topic, which changes only in the last fit."""
        seen.append((seed, set(range(20)) - set(part.words)))
        return np.arange(20.0)[None] * (-1 if seed == 5 else 1)

    monkeypatch.setattr(recovery, "load_corpus", lambda name: corpus)
    monkeypatch.setattr(recovery, "fit", fit)
    monkeypatch.setattr(recovery, "record", lambda name, new, **options: rows.extend(new))
    recovery.run_stability("tiny", "ldalab", 1, n_tenths=4)
    seeds, dropped = zip(*seen, strict=True)
    assert seeds == tuple(range(6)) and list(map(len, dropped)) == [0, 0, 2, 2, 2, 2]
    assert len(set.union(*dropped)) == 8
    assert (rows[0]["other_seed"], rows[0]["fewer_documents"]) == (1, 0.75)
    assert rows[0]["worst_tenth"] == 0
