import tracemalloc
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from ldalab import Corpus
from ldalab.diagnostics import match_topics
from ldalab.generative import generate
from ldalab.start import anchor_counts, anchor_words, anchors, assign_to_topics, naive, topics
from ldalab.start.cvb0 import refine

PLANTED = generate(400, 120, 5, 60, alpha=0.1, beta=0.05, random_state=0)
documents = st.lists(st.lists(st.integers(0, 7), max_size=5), min_size=1, max_size=6).filter(any)


def test_the_fast_start_takes_the_naive_ones_steps():
    sparse = anchors.sampled_counts(PLANTED.corpus.prune(min_df=2))
    dense = np.log2(1 + sparse.toarray().astype(float))
    profiles = naive.word_profiles(dense, 5)
    due = naive.find_anchors(profiles, dense)
    found, weights = anchors.WordPairs(sparse, 5).find_anchors()
    assert found.tolist() == due
    np.testing.assert_allclose(weights, naive.topic_given_word(profiles, due), atol=2e-3)


def test_refining_settles_where_plain_cvb0_does():
    c_dw = anchors.sampled_counts(PLANTED.corpus.prune(min_df=2))
    _, weights = anchors.WordPairs(c_dw, 5).find_anchors()
    counts = c_dw.toarray()[:, :, None]
    own = np.broadcast_to(weights, (len(counts), *weights.shape))
    for _ in range(200):
        n_dk, n_wk = (counts * own).sum(axis=1, keepdims=True), (counts * own).sum(axis=0)
        own = np.maximum(n_dk - own, 0) + 0.1, np.maximum(n_wk - own, 0) + 0.03
        own = own[0] * own[1] / (n_wk + 0.03).sum(axis=0)
        own /= own.sum(axis=2, keepdims=True)
    np.testing.assert_allclose(refine(c_dw, weights, 100), n_wk + 0.03, atol=0.5)


def test_each_planted_topic_gets_an_anchor_of_its_own_and_is_found():
    words = [int(word) for word in anchor_words(PLANTED.corpus, 5)]
    owners = PLANTED.phi[:, words] / PLANTED.phi[:, words].sum(axis=0)
    assert sorted(owners.argmax(axis=0)) == [0, 1, 2, 3, 4] and owners.max(axis=0).min() > 0.9
    assert match_topics(PLANTED.phi, anchor_counts(PLANTED.corpus, 5))[1].max() < 0.35


def test_the_start_does_not_depend_on_how_many_threads_blas_has():
    corpus = generate(600, 3000, 20, 80, alpha=0.1, beta=0.05, random_state=0).corpus
    starts = [threadpool_limits.wrap(n)(anchor_counts)(corpus, 20) for n in (1, 2)]
    np.testing.assert_array_equal(*starts)


def test_themes_that_mirror_one_another_are_all_found():
    """Their eigenvalues are equal, and Lanczos's method would see only one of them."""
    corpus = Corpus.from_ids([range(40 * k, 40 * k + 40) for k in range(8)] * 5)
    assert sorted(int(word) // 40 for word in anchor_words(corpus, 8)) == list(range(8))


@given(documents, st.integers(1, 12), st.integers(1, 3))
def test_any_corpus_gets_a_start(ids, K, copies):
    corpus = Corpus.from_ids(ids * copies, n_words=9)
    n_kw = anchor_counts(corpus, K)
    assert 1 <= len(n_kw) <= K and n_kw.sum() == pytest.approx(corpus.n_tokens, rel=1e-4)
    assert np.array_equal(n_kw, anchor_counts(corpus, K))
    z = assign_to_topics(n_kw, corpus, np.full(K, 0.1), np.random.default_rng(0))
    assert z.shape == (corpus.n_tokens,) and 0 <= z.min() <= z.max() < K


def test_a_tiny_alpha_does_not_tie_a_document_to_its_first_token():
    corpus, phi = Corpus.from_ids([[1] + [0] * 30] * 50), np.array([[0.8, 0.2], [0.2, 0.8]])
    z = assign_to_topics(phi, corpus, np.full(2, 1e-6), np.random.default_rng(0))
    assert z.mean() < 0.02


def test_more_topics_than_anchors_are_made_by_splitting():
    z = assign_to_topics(PLANTED.phi, PLANTED.corpus, np.full(20, 0.1), np.random.default_rng(0))
    overlap = np.histogram2d(z, PLANTED.z, [range(21), range(6)])[0]
    assert overlap.sum(axis=1).min() > 0
    assert (overlap.max(axis=1) / overlap.sum(axis=1)).min() > 0.8


def test_memory_does_not_grow_as_the_square_of_the_vocabulary():
    V = 100_000
    corpus = Corpus.from_ids(np.random.default_rng(0).integers(V, size=(1000, 100)), n_words=V)
    anchor_counts(PLANTED.corpus, 5)  # compile
    tracemalloc.start()
    anchor_counts(corpus, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * V


def test_a_sample_of_the_documents_is_enough(monkeypatch):
    monkeypatch.setattr(anchors, "MOST_DOCUMENTS", 150)
    monkeypatch.setattr(topics, "MOST_SHARES", 2000 * 16)
    monkeypatch.setattr(topics, "refine", spy := Mock(wraps=refine))
    assert anchors.sampled_counts(PLANTED.corpus).shape[0] == 150
    assert match_topics(PLANTED.phi, anchor_counts(PLANTED.corpus, 5))[1].max() < 0.35
    assert 1900 < max(call.args[0].nnz for call in spy.call_args_list) <= 2000
