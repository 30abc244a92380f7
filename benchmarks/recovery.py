"""Does a default fit find the topics that are there, and the same ones next time?

Nothing here is timed. Every tool runs with its defaults, on one thread.
"""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.harness import label, load_corpus, record
from benchmarks.heldout import TOMOTOPY_SWEEPS, align, as_documents
from ldalab import LDA, Corpus
from ldalab.arrays import FloatArray
from ldalab.diagnostics import match_topics
from ldalab.generative import Synthetic, generate

N_PLANTED = 30
FOUND = 0.5  # the largest total variation distance at which a planted topic counts as found
PEERS = ["topica", "tomotopy"]
SIZES = {"ap": [30, 50], "kos": [50], "nips": [20], "wikipedia": [50, 100, 300]}  # otherwise 30


def fit_ldalab(corpus: Corpus, n_topics: int, seed: int, **options: Any) -> FloatArray:
    return LDA(n_topics, random_state=seed, progress=False, **options).fit(corpus).components_


def fit_topica(corpus: Corpus, n_topics: int, seed: int, init: str = "random") -> FloatArray:
    import topica

    model = topica.LDA(n_topics, seed=seed, init=init)
    model.fit(as_documents(corpus), progress=False)
    return align(model.topic_word, model.vocabulary, corpus.vocabulary)


def fit_tomotopy(corpus: Corpus, n_topics: int, seed: int) -> FloatArray:
    import tomotopy

    model = tomotopy.LDAModel(k=n_topics, seed=seed)
    for words in as_documents(corpus):
        model.add_doc(words)
    model.train(TOMOTOPY_SWEEPS, workers=1)
    topics = [model.get_topic_word_dist(k) for k in range(n_topics)]
    return align(topics, list(model.used_vocabs), corpus.vocabulary)


TOOLS: dict[str, Callable[[Corpus, int, int], FloatArray]] = {
    "ldalab": fit_ldalab,
    "ldalab, random start": partial(fit_ldalab, init="random", n_iter=1000),
    "topica": fit_topica,
    "topica, spectral start": partial(fit_topica, init="spectral"),
    "tomotopy": fit_tomotopy,
}


def fit(tool: str, corpus: Corpus, n_topics: int, seed: int) -> FloatArray:
    """Fit the words that occur, as other tools know no others, and give the rest probability 0."""
    used = corpus[corpus.lengths > 0].prune(min_df=1)
    topics = np.zeros((n_topics, corpus.n_words))
    topics[:, np.unique(corpus.words)] = TOOLS[tool](used, n_topics, seed)
    return topics


def plant(seed: int) -> Synthetic:
    """A corpus whose kth topic has a share in proportion to 1/k: from 25% down to 0.8%."""
    shares = 1 / np.arange(1, N_PLANTED + 1)
    alpha = 2 * shares / shares.sum()
    return generate(2000, 2000, N_PLANTED, 80, alpha, beta=0.02, random_state=1000 + seed)


def share_kept(first: FloatArray, second: FloatArray) -> float:
    """The share of topics that have seven of their ten top words in common with their partner."""
    a, b = (np.argsort(-topics, axis=1, kind="stable")[:, :10] for topics in (first, second))
    common = (a[:, None, :, None] == b[None, :, None, :]).sum(axis=(2, 3))
    return float(np.mean(common[linear_sum_assignment(common, maximize=True)] >= 7))


def run_planted(tools: Iterable[str], n_seeds: int) -> None:
    for tool in tools:
        rows = []
        for seed in range(n_seeds):
            truth = plant(seed)
            _, distances = match_topics(truth.phi, fit(tool, truth.corpus, N_PLANTED, seed))
            rows.append({"tool": tool, "seed": seed, "found": int((distances < FOUND).sum())})
        record("recovery", rows, keys=["tool", "seed"], packages=PEERS)


def run_stability(
    corpus: str, tool: str, n_topics: int, n_tenths: int = 3, n_seeds: int = 2
) -> None:
    """Compare several seeds' fits with one another, and with fits that each lack a tenth."""
    whole = load_corpus(corpus)
    tenth_of = np.random.default_rng(0).permutation(len(whole)) % 10
    fits = [fit(tool, whole, n_topics, seed) for seed in range(n_seeds)]
    others = [fit(tool, whole[tenth_of != j], n_topics, n_seeds + j) for j in range(n_tenths)]
    by_seed = [share_kept(*pair) for pair in combinations(fits, 2)]
    by_tenth = [np.mean([share_kept(each, other) for each in fits]) for other in others]
    row = {
        "corpus": label(corpus),
        "tool": tool,
        "n_topics": n_topics,
        "n_seeds": n_seeds,
        "other_seed": np.mean(by_seed),
        "worst_pair": min(by_seed),
        "fewer_documents": np.mean(by_tenth),
        "worst_tenth": min(by_tenth),
        "n_tenths": n_tenths,
    }
    record("recovery_stability", [row], keys=["corpus", "tool", "n_topics"], packages=PEERS)


def run(corpus: str) -> None:
    """The peers take most of the time, so they get one planted corpus and one K."""
    run_planted(["ldalab"], n_seeds=3)
    run_planted([tool for tool in TOOLS if tool != "ldalab"], n_seeds=1)
    sizes = SIZES.get(label(corpus), [30])
    ours, theirs = (10, 1) if corpus == "sotu" else (3, 3)  # tenths
    for K in sizes:
        run_stability(corpus, "ldalab", K, ours)
    for tool in PEERS:
        run_stability(corpus, tool, sizes[0], theirs)
