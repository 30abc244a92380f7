"""From a corpus to topics, in as many steps as a small part of the fit's time will pay for."""

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from ldalab.arrays import BoolArray, FloatArray
from ldalab.corpus import Corpus
from ldalab.samplers.tuned.lanes import padded
from ldalab.start.anchors import WordPairs, sampled_counts
from ldalab.start.consensus import draw_samples, fingerprints, pool
from ldalab.start.cvb0 import refine

MOST_PASSES, MOST_SHARES = 40, 10**8
FEWEST_SAMPLES, MOST_SAMPLES, SAMPLE_WORDS, SAMPLE_PASSES = 6, 16, 2500, 5


# How BLAS rounds depends on how many threads it has, and the sweeps magnify the least difference.
@threadpool_limits.wrap(limits=1, user_api="blas")
def anchor_counts(corpus: Corpus, n_topics: int) -> FloatArray:
    """Estimate n_kw, without regard to any seed, for as many topics as there are anchor words."""
    counts = sampled_counts(corpus)
    samples = _samples_that_pay(corpus, counts, n_topics)
    if len(samples):
        pairs, n_passes = WordPairs(counts, n_topics, SAMPLE_WORDS, spare=1), MOST_PASSES // 2
    else:
        pairs = WordPairs(counts, n_topics)
        n_passes = min(MOST_PASSES, 2000 // pairs.n_topics)  # a pass grows with K, a sweep less
    n_fitting = np.count_nonzero(counts.indptr[1:] <= MOST_SHARES // padded(pairs.n_topics))
    counts = counts[: max(n_fitting, 1)]
    weights = _agreed(counts, pairs, samples) if len(samples) else pairs.find_anchors()[1]
    topic_given_word = np.ones((corpus.n_words, weights.shape[1]), dtype=np.float32)
    topic_given_word[pairs.words] = weights
    n_wk = refine(counts, topic_given_word, n_passes)
    return n_wk.T * (corpus.n_tokens / n_wk.sum(dtype=float))


def _samples_that_pay(corpus: Corpus, counts: sparse.csr_array, K: int) -> BoolArray:
    """Samples of the documents, or none if they would be too few or too small to agree."""
    n_samples = min(MOST_SAMPLES, 720 // padded(K), corpus.n_tokens // (130 * K))
    marks = fingerprints(counts, corpus.vocabulary)
    pays = n_samples >= FEWEST_SAMPLES and len(np.unique(marks)) >= 100 + 4 * K
    return draw_samples(marks, n_samples if pays else 0)


def _agreed(counts: sparse.csr_array, pairs: WordPairs, samples: BoolArray) -> FloatArray:
    """Grow topics from each sample's own anchors, and return the pool's n_wk for the same words."""
    c_dw = counts[:, pairs.words]
    found = [
        refine(c_dw[is_used[: c_dw.shape[0]]], pairs.find_anchors(is_used)[1], SAMPLE_PASSES).T
        for is_used in samples
    ]
    return pool(np.vstack(found) + 1e-6, max(map(len, found))).T
