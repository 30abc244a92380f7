"""LightLDA beside its authors' program and topica's: the cost of a token, and the bias.

Writes ``lightlda_speed`` and ``lightlda_bias``. All runs sample on one thread, with
alpha = min(0.1, 50 / K) and beta = 0.01.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import sparray

from benchmarks.contenders import microsoft
from benchmarks.harness import Row, label, load_corpus, measure, record
from ldalab import Chain, Corpus
from ldalab.chain.snapshot import log_rising

BETA = 0.01
CYCLES = 2  # each of a word proposal and a document proposal
TIMED_SWEEPS, TIMED_SEEDS = 10, 3
# Each test of bias: every how many documents to keep, K, the sweeps, and the numbers of cycles.
BIAS_CASES = [(30, 20, 300, (2, 16)), (1, 100, 50, (2,))]


def alpha_for(n_topics: int) -> float:
    return min(0.1, 50 / n_topics)


def start(corpus: Corpus, n_topics: int, sampler: str, seed: int = 0, **options: Any) -> Chain:
    """A chain whose kernel is already compiled and loaded."""
    settings = n_topics, alpha_for(n_topics), BETA, sampler
    Chain(corpus[:100], *settings).sweep()
    return Chain(corpus, *settings, random_state=seed, **options)


def time_ldalab(sampler: str, corpus: Corpus, n_topics: int, seed: int) -> float:
    chain = start(corpus, n_topics, sampler, seed, mh_steps=CYCLES)
    began = time.perf_counter()
    chain.sweep(TIMED_SWEEPS)
    return time.perf_counter() - began


def time_microsoft(corpus: Corpus, n_topics: int, seed: int) -> float:
    z = np.random.default_rng(seed).integers(n_topics, size=corpus.n_tokens)
    settings = n_topics, alpha_for(n_topics), BETA
    return microsoft.run(corpus, z, *settings, TIMED_SWEEPS, CYCLES).seconds


def time_topica(corpus: Corpus, n_topics: int, seed: int) -> float:
    """The difference between two fits, so that topica is not charged for setting up."""
    import topica

    documents = np.split(corpus.words.astype(str), corpus.starts[1:-1])
    theirs = topica.Corpus.from_documents([words.tolist() for words in documents])
    priors: Row = {
        "alpha_sum": alpha_for(n_topics) * n_topics,
        "beta": BETA,
        "optimize_interval": 0,
    }
    lean: Row = {
        "num_samples": 1,
        "sample_interval": 1,
        "keep_theta_draws": False,
        "check_every": 0,
    }
    seconds = []
    for iters in (1, 1 + TIMED_SWEEPS):
        # Its mh_steps counts single proposals, word and document in turn.
        model = topica.LDA(n_topics, seed=seed, sampler="lightlda", mh_steps=2 * CYCLES, **priors)
        began = time.perf_counter()
        model.fit(theirs, iters=iters, progress=False, **lean)
        seconds.append(time.perf_counter() - began)
    return seconds[1] - seconds[0]


TIMERS: dict[str, Callable[[Corpus, int, int], float]] = {
    "lightlda": partial(time_ldalab, "lightlda"),
    "lightlda-paper": partial(time_ldalab, "lightlda-paper"),
    "topica": time_topica,
}
if microsoft.LIGHTLDA:
    TIMERS["Microsoft"] = time_microsoft


def cost(tool: str, corpus: str, n_topics: int, seed: int) -> Row:
    text = load_corpus(corpus)
    return {"ns_per_token": 1e9 * TIMERS[tool](text, n_topics, seed) / TIMED_SWEEPS / text.n_tokens}


def speed(corpus: str) -> None:
    """Cost against K. topica's tables are dense, and need several gigabytes at K = 10,000."""
    rows = [
        {"corpus": label(corpus), "tool": tool, "n_topics": K, "seed": seed}
        | measure(cost, tool, corpus, K, seed)
        for seed in range(TIMED_SEEDS)
        for K in (20, 100, 1000, 10_000, 100_000)
        for tool in TIMERS
        if tool != "topica" or K <= 1000
    ]
    record("lightlda_speed", rows, ["corpus", "tool", "n_topics"], packages=["topica"])


def summarise(n_dk: sparray, n_wk: sparray, alpha: float) -> Row:
    """Three summaries of a state, from its counts alone."""
    (D, K), V = n_dk.shape, n_wk.shape[0]
    log_p_z = log_rising(alpha, n_dk.data).sum() - log_rising(K * alpha, n_dk.sum(axis=1)).sum()
    log_p_w = log_rising(BETA, n_wk.data).sum() - log_rising(V * BETA, n_wk.sum(axis=0)).sum()
    return {
        "log_joint": (log_p_z + log_p_w) / n_dk.sum(),
        "topics_per_document": n_dk.count_nonzero() / D,
        "topics_per_word": n_wk.count_nonzero() / V,
    }


def bias(corpus: str, every: int, n_topics: int, n_sweeps: int, cycles: tuple[int, ...]) -> None:
    """Hand one settled Gibbs state to each sampler, and see where it takes it."""
    text = load_corpus(corpus)[::every].prune(min_df=1)
    z, alpha = start(text, n_topics, "auto").sweep(5 * n_sweeps).z, alpha_for(n_topics)

    def follow(sampler: str, n_cycles: int) -> Row:
        case = {"corpus": label(corpus), "every": every, "sampler": sampler, "cycles": n_cycles}
        if sampler == "Microsoft":
            _, n_dk, n_wk = microsoft.run(text, z, n_topics, alpha, BETA, n_sweeps, n_cycles)
            return case | summarise(n_dk, n_wk, alpha)
        chain = start(text, n_topics, sampler, z=z, mh_steps=max(n_cycles, 1))
        counts = chain.sweep(n_sweeps).snapshot()
        return case | summarise(counts.n_dk, counts.n_wk, alpha)

    samplers = ["lightlda", "lightlda-paper"] + (["Microsoft"] if microsoft.LIGHTLDA else [])
    rows = [follow("auto", 0)] + [follow(sampler, n) for sampler in samplers for n in cycles]
    record("lightlda_bias", rows, ["corpus", "every", "sampler", "cycles"])


def run(corpus: str) -> None:
    speed(corpus)
    for case in BIAS_CASES:
        bias(corpus, *case)
