import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ldalab import Corpus
from ldalab.diagnostics import match_topics
from ldalab.generative import generate
from ldalab.start import anchor_counts, anchors, naive, topics
from ldalab.start.consensus import SAMPLE_SHARE, draw_samples, fingerprints, pool

PLANTED = generate(600, 120, 5, 60, alpha=0.1, beta=0.05, random_state=0)


def samples_of(corpus, n_samples=10):
    return draw_samples(fingerprints(corpus.counts, corpus.vocabulary), n_samples)


def test_samples_are_of_the_right_size_and_unrelated():
    samples = samples_of(PLANTED.corpus)
    np.testing.assert_allclose(samples.mean(axis=1), SAMPLE_SHARE, atol=0.08)
    assert np.abs(np.corrcoef(samples) - np.eye(10)).max() < 0.16  # four standard errors


def test_a_document_keeps_its_lots_when_documents_and_words_are_renumbered():
    rows = np.random.default_rng(0).permutation(600)[:30]
    fewer = PLANTED.corpus[rows].prune(min_df=1)
    assert fewer.n_words < PLANTED.corpus.n_words
    assert np.array_equal(samples_of(fewer), samples_of(PLANTED.corpus)[:, rows])


def test_a_samples_profiles_are_those_of_its_documents_alone():
    """With room for every word, only the scaling by the whole corpus's counts is left to differ."""
    counts = anchors.sampled_counts(PLANTED.corpus.prune(min_df=10))
    is_used = np.arange(600) % 2 == 0
    found = anchors.WordPairs(counts, 5, spare=100).profiles(is_used)
    dense = np.log2(1 + counts.toarray().astype(float))
    diluted = np.vstack([dense[is_used], np.diag(dense[~is_used].sum(axis=0))])  # adds no pairs
    due = naive.word_profiles(diluted, 5)
    np.testing.assert_allclose(found @ found.T, due @ due.T, atol=1e-7)


@given(st.integers(0, 10**6), st.integers(2, 6))
def test_the_pool_keeps_what_recurs_and_drops_what_does_not(seed, K):
    rng = np.random.default_rng(seed)
    true, strays = np.split(rng.dirichlet(np.full(300, 0.1), K + 3), [K])
    found = np.vstack([rng.poisson(1000 * np.tile(true, (5, 1))), 1000 * strays]) + 1e-6
    pooled = pool(rng.permutation(found), K)
    assert match_topics(true, pooled)[1].max() < 0.1


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(1, 12), st.integers(1, 3))
def test_samples_agree_on_something_however_few_the_words(seed, n_themes, K, width):
    rng = np.random.default_rng(seed)
    themes = rng.integers(n_themes, size=200)
    corpus = Corpus.from_ids(
        [rng.integers(width, size=n) + width * k for n, k in enumerate(themes)]
    )
    assert len(topics._samples_that_pay(corpus, anchors.sampled_counts(corpus), K))
    n_kw = anchor_counts(corpus, K)
    assert 1 <= len(n_kw) <= K and n_kw.sum() == pytest.approx(corpus.n_tokens, rel=1e-4)


def test_many_copies_of_a_few_documents_are_not_sampled():
    corpus = Corpus.from_ids([range(40 * k, 40 * k + 40) for k in range(8)] * 100)
    assert not len(topics._samples_that_pay(corpus, anchors.sampled_counts(corpus), 8))
    assert sorted(anchor_counts(corpus, 8).argmax(axis=1) // 40) == list(range(8))


def test_a_pool_of_samples_finds_the_planted_topics_in_any_order_of_documents():
    corpus = PLANTED.corpus
    assert len(topics._samples_that_pay(corpus, anchors.sampled_counts(corpus), 5)) == 16
    forwards, backwards = anchor_counts(corpus, 5), anchor_counts(corpus[::-1], 5)
    assert match_topics(PLANTED.phi, forwards)[1].max() < 0.1
    assert match_topics(forwards, backwards)[1].max() < 0.01
