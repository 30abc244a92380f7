"""The anchor-word start (Arora et al., 2013), written for the reader.

It forms a V x V table, so it suits a few thousand words. `anchors.py` takes the first three steps
without one, and with log2(1 + count) as ``c_dw``, which damps the repeats within a document.
`cvb0.py` refines as here, but leaves each token's own share out of the counts, as Gibbs does.
Every word must occur, and every document have two tokens or more.
"""

import numpy as np

from ldalab.arrays import FloatArray


def word_profiles(c_dw: FloatArray, n_topics: int) -> FloatArray:
    """Describe each word by the company it keeps, in K numbers."""
    weighted = c_dw / (c_dw.sum(axis=1, keepdims=True) - 1)
    together = weighted.T @ c_dw
    np.fill_diagonal(together, 0)  # a word is no company for itself
    root = np.sqrt(c_dw.sum(axis=0))
    values, vectors = np.linalg.eigh(together / np.outer(root, root))
    return vectors[:, -n_topics:] * values[-n_topics:] / root[:, None]


def find_anchors(profiles: FloatArray, c_dw: FloatArray) -> list[int]:
    """Take the longest profile, remove its direction from them all, and repeat."""
    n_docs_with = (c_dw > 0).sum(axis=0)
    trust = n_docs_with / (n_docs_with + max(3, 0.03 * len(c_dw)))  # rare words are noisy
    rest, anchors = profiles * trust[:, None], []
    for _ in range(profiles.shape[1]):
        longest = np.linalg.norm(rest, axis=1).argmax()
        anchors.append(int(longest))
        direction = rest[longest] / np.linalg.norm(rest[longest])
        rest = rest - np.outer(rest @ direction, direction)
    return anchors


def topic_given_word(profiles: FloatArray, anchors: list[int]) -> FloatArray:
    """Write each profile as a mix of the anchors' profiles. The weights estimate p(k | w)."""
    weights = np.maximum(profiles @ np.linalg.inv(profiles[anchors]), 1e-6)
    return weights / weights.sum(axis=1, keepdims=True)


def refine(c_dw: FloatArray, n_wk: FloatArray, n_passes: int) -> FloatArray:
    """Share each token among the topics in proportion to theta times phi, recount, and repeat."""
    n_dk = np.ones((len(c_dw), n_wk.shape[1]))
    for _ in range(n_passes):
        theta = n_dk + 0.1
        phi = (n_wk + 0.01) / (n_wk + 0.01).sum(axis=0)
        ratio = c_dw / (theta @ phi.T)
        n_dk, n_wk = theta * (ratio @ phi), phi * (ratio.T @ theta)
    return n_wk
