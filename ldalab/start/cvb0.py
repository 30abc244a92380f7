"""Improving topics by CVB0 (Asuncion et al., 2009).

CVB0 is the collapsed sampler with no dice: it shares each token among the topics, where Gibbs
draws one. So it settles where the sampler would, and settles there for every seed. EM, which lets
a token vote for itself, stops elsewhere, and leaves the rest of the way to chance.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ldalab.arrays import FloatArray, IntArray
from ldalab.compiling import IS_DISABLED, kernel
from ldalab.samplers.tuned.lanes import (
    WIDTH,
    aligned_zeros,
    cumsum,
    last,
    load,
    padded,
    positive,
    prefetch,
    repeat,
    store,
)
from ldalab.samplers.tuned.picking import at
from ldalab.start import naive

ALPHA, BETA = np.float32(0.1), np.float32(0.03)
STRIDE = 1.8  # going past each update, by under twice, takes far fewer passes
WHOLE = np.float32(2**15 - 1)  # a share is kept in two bytes, as so many parts of this
BATCH = 8  # An update waits for the last in its document, so entries from far apart go together.


def refine(c_dw: sparse.csr_array, topic_given_word: FloatArray, n_passes: int) -> FloatArray:
    """Share out the tokens in proportion to p(k | w), make the passes, and return n_wk + beta."""
    if IS_DISABLED:  # vector instructions cannot run as Python
        return naive.refine(c_dw.toarray(), topic_given_word * c_dw.sum(axis=0)[:, None], n_passes)
    (D, V), K = c_dw.shape, topic_given_word.shape[1]
    size, beta = padded(K), BETA * (np.bincount(c_dw.indices, minlength=V) > 0)[:, None]
    docs = np.arange(D, dtype=np.int32).repeat(np.diff(c_dw.indptr))
    entries = _in_batches(docs), _in_batches(c_dw.indices.astype(np.int32)), _in_batches(c_dw.data)
    n_dk, n_wk, first, totals, is_topic, inverse, weights = (
        aligned_zeros(n * size, np.float32) for n in (D, V, V, 1, 1, 1, BATCH + 1)
    )
    first.reshape(V, size)[:, :K], totals[:], is_topic[:K] = topic_given_word, beta.sum(), 1
    state = aligned_zeros(len(entries[0]) * size, np.int16), n_dk, n_wk, totals
    for step in range(n_passes + 1):
        _share(*entries, *state, first[: 0 if step else None], is_topic, inverse, weights)
    return np.maximum(n_wk.reshape(V, size)[:, :K], 0) + beta


def _in_batches(entries: NDArray) -> NDArray:
    """Interleave distant entries, after padding with some that have no tokens."""
    return np.pad(entries, (0, -len(entries) % BATCH)).reshape(BATCH, -1).T.ravel()


@kernel()
def _share(
    docs: IntArray, words: IntArray, repeats: FloatArray,
    shares: IntArray, n_dk: FloatArray, n_wk: FloatArray, totals: FloatArray,
    first: FloatArray, is_topic: FloatArray, inverse: FloatArray, weights: FloatArray,
) -> None:  # fmt: skip
    """Make one pass in place, or hand out the shares ``first``. ``totals`` is n_k + V beta."""
    N, size, part = len(words), len(totals), np.float32(1) / WHOLE
    stride, scales = np.float32(1 if len(first) else STRIDE), weights[BATCH * size :]
    for batch in range(0, N, BATCH):
        if batch % BATCH**2 == 0:
            for k in range(0, size, WIDTH):
                store(inverse, k, load(is_topic, k) / (positive(load(totals, k)) + repeat(BETA)))
        for s in range(BATCH):
            j, total = batch + s, repeat(0)
            d, w = docs[at(j)] * size, words[at(j)] * size
            soon = words[at(min(j + 2 * BATCH, N - 1))] * size
            k = 0
            while k < size:
                prefetch(n_wk, soon + k)
                own = load(shares, j * size + k) * repeat(part)
                in_document = positive(load(n_dk, d + k) - own) + repeat(ALPHA)
                in_word = positive(load(n_wk, w + k) - own) + repeat(BETA)
                weight = in_document * in_word * load(inverse, k)
                if len(first):
                    weight = load(first, w + k)
                store(weights, s * size + k, weight)
                total = total + weight
                k += WIDTH
            scales[s] = stride * WHOLE / last(cumsum(total))
        for s in range(BATCH):
            j = batch + s
            d, w = docs[at(j)] * size, words[at(j)] * size
            scale, tokens = repeat(scales[s]), repeat(repeats[at(j)] * part)
            k = 0
            while k < size:
                old = load(shares, j * size + k)
                new = positive(load(weights, s * size + k) * scale + old * repeat(1 - stride))
                store(shares, j * size + k, new - positive(new - repeat(WHOLE)))
                change = tokens * (load(shares, j * size + k) - old)
                store(n_dk, d + k, load(n_dk, d + k) + change)
                store(n_wk, w + k, load(n_wk, w + k) + change)
                store(totals, k, load(totals, k) + change)
                k += WIDTH
