"""One page in which to browse a fitted model."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ldalab.arrays import FloatArray, IntArray
from ldalab.corpus import SOURCE_COLUMN, Corpus
from ldalab.effects.design import clusters_of
from ldalab.estimators import TopicModel
from ldalab.estimators.ranking import largest, relevance
from ldalab.plots.lettering import shorten
from ldalab.plots.page import Page, build_page
from ldalab.plots.panels import Names, choose_topics
from ldalab.plots.prevalence import FEW_DOCUMENTS, group_documents, group_means, scales_of

MOST_TOPICS, MOST_COLUMNS = 1000, 8
N_LISTED, N_DOCUMENTS, N_NEIGHBOURS = 15, 4, 3
WEIGHTS = [step / 10 for step in range(11)]


def explore(
    model: TopicModel,
    corpus: Any,
    names: Names = None,
    by: str | list[str] | None = None,
    cluster: str | None = None,
) -> Page:
    r"""Return a page on which to search the words, read the topics and name them.

    The page shows in a notebook, and ``.save(path)`` writes it as one file. It holds the whole
    vocabulary, the start of the top documents and some metadata, so share it only if you may share
    those. The slider ranks words by the relevance of Sievert and Shirley (2014),

    .. math:: \lambda \log \phi_{kw} + (1 - \lambda) \log \frac{\phi_{kw}}{p(w)}

    where :math:`p(w)` is the word's probability under the whole model.

    Parameters
    ----------
    model : fitted estimator
        With at most 1,000 topics.
    corpus : Corpus, list of texts or count matrix
        Where to find each topic's top documents and prevalence.
    names : list, or dict from topic to name, optional
        Names for this page, in place of those from ``model.name_topics``.
    by : str or list of str, optional
        The metadata columns to show prevalence against. By default, the first eight that suit.
    cluster : str, optional
        As for :func:`prevalence_table`.
    """
    by_size = choose_topics(model, None)
    if len(by_size) > MOST_TOPICS:
        raise ValueError(f"model has {len(by_size):,} topics; explore takes up to {MOST_TOPICS:,}")
    corpus, named = model.as_corpus(corpus), model.names_with(names)
    if corpus.n_tokens == 0:
        raise ValueError("corpus has no document with a word that the model knows")
    phi, shares, theta = model.components_, model.topic_shares_, model.mixtures(corpus)
    p_w, n_tokens = np.maximum(shares @ phi, 1e-300), model.doc_topic_counts_.sum()
    roots = np.sqrt(phi)
    overlap = roots @ roots.T  # one minus the squared Hellinger distance
    circles, has_words = lay_out(overlap, shares), np.flatnonzero(corpus.lengths)
    overlap[:, model.empty_topics_] = 0
    np.fill_diagonal(overlap, 0)
    ids = {word: w for w, word in enumerate(model.vocabulary_)}
    words: list[Any] = [[word, _rounded(p_w[w]), {}] for word, w in ids.items()]
    topics, lifts = [], np.array([relevance(np.ones(1), p_w, weight) for weight in WEIGHTS])
    for k, exclusive in enumerate(model.top_words(N_LISTED, by="frex")):
        topic = {
            "name": named.get(k, ""),
            "share": shares[k],
            "circle": circles[k].round(4).tolist(),
        }
        topics.append(topic)
        if k in model.empty_topics_:
            continue
        phi_k = np.ascontiguousarray(phi[k])
        ranked = [largest(scores, N_LISTED).tolist() for scores in phi_k * lifts]
        topic["rankings"] = [*ranked, [ids[word] for word in exclusive]]
        owned = shares[k] * phi_k / p_w  # p(k | w), which is kept unless it is mere smoothing
        is_kept = (owned >= 0.05) | ((owned >= 0.001) & (owned * p_w * n_tokens >= 0.5))
        is_kept[topic["rankings"]] = True
        for w in np.flatnonzero(is_kept).tolist():
            words[w][2][k] = _rounded(owned[w])
        topic["neighbours"] = [int(j) for j in largest(overlap[k], N_NEIGHBOURS) if overlap[k, j]]
        best = has_words[largest(theta[has_words, k], N_DOCUMENTS)]
        topic["documents"] = [_quote(corpus, d, theta[d, k]) for d in best]
    clusters, cluster = clusters_of(corpus, cluster)
    columns = [_prevalence(theta, groups, clusters) for groups in _groupings(corpus, by)]
    data: dict[str, Any] = {"topics": topics, "words": words, "bySize": by_size, "weights": WEIGHTS}
    data |= {"columns": columns, "cluster": cluster}
    return build_page("Topic explorer", ["explorer.js"], "explorer.css", data)


def _groupings(corpus: Corpus, by: str | list[str] | None) -> list[pd.Series]:
    """The documents' groups by each column asked for, or else by those that make groups."""
    if by is not None:
        return [group_documents(corpus, name) for name in ([by] if isinstance(by, str) else by)]
    suitable: list[pd.Series] = []
    table = corpus.metadata.drop(columns=SOURCE_COLUMN, errors="ignore")
    # Integers that never repeat may be years, but are more often ids, and so come last.
    for name in sorted(table, key=lambda n: table[n].dtype.kind in "iu" and table[n].is_unique):
        with suppress(ValueError):  # titles, say, or dates that could be read in two ways
            if 1 < (groups := group_documents(corpus, name)).nunique() <= len(groups) / 2:
                suitable.append(groups)
        if len(suitable) == MOST_COLUMNS:
            break
    return suitable


def _prevalence(theta: FloatArray, groups: pd.Series, clusters: IntArray) -> dict[str, Any]:
    """One column's groups, and for each topic its scale and the groups' shares, lows and highs."""
    table = group_means(theta, groups, clusters)
    first, kind = table[table["topic"] == 0], table["group"].dtype.kind
    ends = table[["share", "low", "high"]].round(5).to_numpy().reshape(-1, len(first), 3)
    return {
        "name": groups.name,
        "labels": [_spell(group) for group in first["group"]],
        "places": pd.to_numeric(first["group"]).tolist() if kind in "fM" else None,
        "documents": first["documents"].tolist(),
        "few": FEW_DOCUMENTS,
        "scales": list(map(_rounded, scales_of(table))),
        "shares": np.where(np.isnan(ends), np.array(None), ends).tolist(),
    }


def lay_out(overlap: FloatArray, shares: FloatArray) -> FloatArray:
    """Return x, y and a radius for each topic's circle, inside the square from -1 to 1.

    Classical scaling of the Hellinger distances puts like topics near each other. Circles, whose
    areas follow the shares, are then spread out and pushed apart until each can be seen.
    """
    K = len(shares)
    centring = np.eye(K) - 1 / K
    values, vectors = np.linalg.eigh(centring @ overlap @ centring)
    centres = np.zeros((K, 2))
    centres[:, : min(K, 2)] = (vectors * np.sqrt(values.clip(0)))[:, :-3:-1]
    centres *= 0.85 / max(np.abs(centres).max(), 1e-3)
    centres += np.random.default_rng(0).normal(0, 1e-3, (K, 2))  # parts identical topics
    ranks = (centres.argsort(axis=0).argsort(axis=0) + 0.5) / K
    centres = 0.3 * centres + 0.7 * (2 * ranks - 1)  # or a few odd topics would take all the room
    radii = np.maximum(0.62 * np.sqrt(shares), 0.15 / np.sqrt(K))
    for _ in range(200):
        i, j = KDTree(centres).query_pairs(2 * radii.max() + 0.01, output_type="ndarray").T
        apart = centres[i] - centres[j]
        push = ((radii[i] + radii[j] + 0.01) / np.hypot(*apart.T).clip(1e-9) - 1).clip(0) / 2
        for axis, step in enumerate(push * apart.T):
            centres[:, axis] += np.bincount(i, step, K) - np.bincount(j, step, K)
    low, high = (centres - radii[:, None]).min(axis=0), (centres + radii[:, None]).max(axis=0)
    return np.column_stack([centres - (low + high) / 2, radii]) / max(1, *(high - low) / 2)


def _quote(corpus: Corpus, d: int, share: float) -> tuple[str, str]:
    """Return a heading for a document, and how it starts."""
    values = (corpus.metadata.iat[d, j] for j in range(min(4, corpus.metadata.shape[1])))
    details = [shorten(_spell(value), 60) for value in values if pd.isna(value) is not True]
    tokens = corpus.words[corpus.starts[d] : corpus.starts[d + 1]][:100]
    text = corpus.texts[d] if corpus.texts else " ".join(corpus.vocabulary[w] for w in tokens)
    heading = " · ".join([f"{share:.0%} of document {d}", *filter(None, details)])
    text = " ".join(text[:2000].split())
    return heading, text if len(text) <= 320 else text[:319] + "…"


def _spell(value: Any) -> str:
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d}"
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return str(value)


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")
