"""The topic mixtures of new documents, with the topics held fixed."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ldalab.arguments import check_memory, check_n_jobs, check_prior
from ldalab.arrays import FloatArray, IntArray
from ldalab.compiling import kernel
from ldalab.evaluation.validation import as_counts, check_topics
from ldalab.samplers.threads import split, thread_map
from ldalab.samplers.tuned.lanes import aligned_zeros, padded

ENTRIES_PER_SHARD = 2**13
MAX_PASSES = 500
# The counts of a document of N tokens are uncertain by about sqrt(N). It is done when a pass moves
# none of them by more than this fraction of that.
TOLERANCE = 0.005


def infer_theta(
    counts: Any, phi: ArrayLike, alpha: ArrayLike, n_jobs: int | None = 1
) -> FloatArray:
    r"""Approximate the posterior mean of each document's mixture, without random numbers.

    The Gibbs update is iterated with each token's topic replaced by its probabilities
    :math:`r_i` (the CVB0 update of Asuncion et al., 2009):

    .. math::

        r_{ik} \propto \phi_{k w_i} \Big(\alpha_k + \sum_{j \ne i} r_{jk}\Big), \qquad
        \theta_{dk} = \frac{\alpha_k + \sum_i r_{ik}}{\alpha_\bullet + N_d}.

    This is exact for documents of no token or one. Where a short document has rival explanations
    and alpha is small, it leans to the likeliest more than the exact mean does.

    Parameters
    ----------
    counts : Corpus or D x V count matrix
    phi : K x V array
        The topics. A float64 array in Fortran order is used without copying.
    alpha : float or K-vector
        A topic whose entry is 0 gets none of any document.
    n_jobs : int or None
        The number of threads, which does not affect the result.

    Returns
    -------
    D x K array
        Each row depends on its own document alone.
    """
    counts = as_counts(counts)
    phi = check_topics(phi, counts)
    alpha = _check_alpha(alpha, len(phi))
    check_memory(8 * counts.shape[0] * len(phi), "the table of documents by topics")
    theta = np.zeros((counts.shape[0], len(phi)))
    n_threads, phi_wk = check_n_jobs(n_jobs), phi.T

    def fill(shard: tuple[int, int]) -> None:
        first, end = shard
        starts, n_dk = counts.indptr[first : end + 1], theta[first:end]
        shape = 2, np.diff(starts).max(initial=0) + 1, padded(len(phi))
        scratch = aligned_zeros(math.prod(shape), float).reshape(shape)
        _expected_counts(starts, counts.indices, counts.data, phi_wk, alpha, n_dk, scratch)
        n_dk[:] = n_dk.clip(0) + alpha
        n_dk /= n_dk.sum(axis=1, keepdims=True)

    shards = split(counts.indptr, 1 + counts.nnz // ENTRIES_PER_SHARD)
    with thread_map(min(n_threads, len(shards))) as run:
        list(run(fill, shards))
    return theta


def _check_alpha(alpha: Any, n_topics: int) -> FloatArray:
    """A prior, but some of an array's entries may be 0."""
    if isinstance(alpha, np.ndarray) and alpha.dtype.kind == "f" and alpha.any():
        return check_prior("alpha", np.where(alpha == 0, 1, alpha), n_topics) * (alpha != 0)
    return check_prior("alpha", alpha, n_topics)


@kernel(fastmath=True)
def _expected_counts(
    starts: IntArray, words: IntArray, repeats: FloatArray, phi_wk: FloatArray, alpha: FloatArray,
    n_dk: FloatArray, scratch: FloatArray,
) -> None:  # fmt: skip
    """Take each row of ``n_dk`` from zero to its fixed point. Repeats of a word share one ``r``."""
    weights, before, K = scratch[0, -1], scratch[1, -1], len(alpha)
    for d in range(len(n_dk)):
        n_k, length = n_dk[d], 0.0
        for n_passes in range(MAX_PASSES + 1):
            for k in range(K):
                before[k] = n_k[k]
            for j in range(starts[d], starts[d + 1]):
                phi_w, r, copies = scratch[0, j - starts[d]], scratch[1, j - starts[d]], repeats[j]
                if n_passes == 0:  # each word is first shared out as if it stood alone
                    length += copies
                    for k in range(K):  # Rows that lie together are quicker to read again.
                        phi_w[k] = phi_wk[words[j], k]
                    for k in range(K):
                        weights[k], r[k] = phi_w[k] * alpha[k], 0.0
                else:
                    for k in range(K):  # Rounding can leave a vanished topic just below zero.
                        weights[k] = phi_w[k] * (alpha[k] + max(n_k[k] - r[k], 0.0))
                total = 0.0
                for k in range(K):  # apart, or its order would follow the arrays' addresses
                    total += weights[k]
                for k in range(K):
                    updated = weights[k] * (1 / total)
                    n_k[k] += copies * (updated - r[k])
                    r[k] = updated
            n_moved = 0
            for k in range(K):
                n_moved += (n_k[k] - before[k]) ** 2 > TOLERANCE**2 * length
            if n_passes > 0 and n_moved == 0:
                break
