"""Two threads against one, and the time to the fit of 200 Gibbs sweeps beside the peers.

The target is log p(w, z) a token after 200 sweeps of ``"auto"`` on one thread, which is collapsed
Gibbs sampling. Our traces are means over seeds, and only sweeping is timed. A peer is charged for
200 sweeps on two threads, whether or not its approximation has then reached the target.

Writes ``threads_scaling`` (millions of tokens a second) and ``threads``.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks import contenders
from benchmarks.harness import Row, label, load_corpus, measure, record
from ldalab import Chain, Corpus
from ldalab.chain import log_joint
from ldalab.samplers.threads import thread_map

N_TOPICS, ALPHA, BETA = 100, 0.1, 0.01
GIBBS_SWEEPS = 200
INTERVAL = 10  # sweeps between looks at the log joint
SCALING_SWEEPS, SCALING_TURNS, SCALING_SEEDS = 10, 4, 3
SCALING_CASES = [("auto", 100), ("auto", 300), ("auto", 1000), ("partial", 100), ("adlda", 100)]
# Each run: the sampler, n_jobs, sweeps and seeds.
RUNS = [("auto", 1, 200, 3), ("auto", 2, 260, 3), ("partial", 2, 600, 1), ("adlda", 2, 260, 1)]
PEERS = {"tomotopy": contenders.fit_tomotopy, "topica": contenders.fit_topica}
PEERS |= {"MALLET": contenders.fit_mallet} if contenders.MALLET else {}


def start(corpus: Corpus, sampler: str, n_jobs: int, seed: int, K: int = N_TOPICS) -> Chain:
    return Chain(corpus, K, min(ALPHA, 50 / K), BETA, sampler, random_state=seed, n_jobs=n_jobs)


def seconds(chain: Chain, n_sweeps: int) -> float:
    began = time.perf_counter()
    chain.sweep(n_sweeps)
    return time.perf_counter() - began


def scaling(corpus: Corpus, sampler: str, K: int, seed: int) -> Row:
    """Tokens a second on one thread and on two, in alternate turns so that both share any noise.

    ``ceiling`` is the speed-up of two unrelated chains side by side: what the cores can give.
    Sweeps get cheaper as a chain settles, so each chain has one role, and all are of one age.
    """
    chains = [start(corpus, sampler, n_jobs, seed, K).sweep() for n_jobs in (1, 2, 1, 1)]
    alone, threaded, *both = chains
    n, turns = SCALING_SWEEPS, []
    with thread_map(2) as run:
        for _ in range(SCALING_TURNS):
            side_by_side = max(run(lambda chain: seconds(chain, n), both))
            turns.append((seconds(alone, n), seconds(threaded, n), side_by_side / 2))
    one, two, pair = corpus.n_tokens * n * SCALING_TURNS / np.sum(turns, axis=0) / 1e6
    speeds = {"one_thread": one, "two_threads": two, "speed_up": two / one, "ceiling": pair / one}
    return {"sampler": sampler, "n_topics": K, "seed": seed} | speeds


def trace(corpus: Corpus, sampler: str, n_jobs: int, n_sweeps: int, n_seeds: int) -> pd.DataFrame:
    rows = []
    for seed in range(n_seeds):
        chain, clock = start(corpus, sampler, n_jobs, seed), 0.0
        for sweep in range(INTERVAL, n_sweeps + 1, INTERVAL):
            clock += seconds(chain, INTERVAL)
            rows.append((sweep, clock, chain.log_joint() / corpus.n_tokens))
    table = pd.DataFrame(rows, columns=["sweeps", "seconds", "log_joint"])
    return table.groupby("sweeps", as_index=False).mean().assign(tool=sampler, n_jobs=n_jobs)


def fit_peer(tool: str, job: contenders.Job) -> Row:
    fit = PEERS[tool](job)
    return {"seconds": fit.seconds, "z": fit.z()}


def run_scaling(corpus: str) -> None:
    loaded = load_corpus(corpus)
    rows = [
        {"corpus": label(corpus)} | scaling(loaded, *case, seed)
        for seed in range(SCALING_SEEDS)
        for case in SCALING_CASES
    ]
    record("threads_scaling", rows, ["corpus", "sampler", "n_topics"])


def run_ours(corpus: str) -> None:
    loaded = load_corpus(corpus)
    for sampler, n_jobs, *_ in RUNS:
        start(loaded, sampler, n_jobs, 0).sweep()  # Compilation is not timed.
    traces = [trace(loaded, *run).assign(corpus=label(corpus)) for run in RUNS]
    target = traces[0].set_index("sweeps").log_joint[GIBBS_SWEEPS]
    # The first look at or above the target, or else the last.
    ends = [t[(t.log_joint >= target) | (t.sweeps == t.sweeps.max())].iloc[0] for t in traces]
    keys = ["corpus", "tool", "n_jobs"]
    record("threads", [end.to_dict() for end in ends], keys, packages=["tomotopy", "topica"])


def run_peers(corpus: str) -> None:
    loaded = load_corpus(corpus)
    with TemporaryDirectory() as folder:
        np.savez(Path(folder) / "tokens.npz", words=loaded.words, starts=loaded.starts)
        job = contenders.Job(Path(folder), N_TOPICS, GIBBS_SWEEPS, seed=0, beta=BETA, n_threads=2)
        for tool in PEERS:
            fit = measure(fit_peer, tool, job)
            per_token = log_joint(loaded, fit["z"], N_TOPICS, ALPHA, BETA) / loaded.n_tokens
            row = {"corpus": label(corpus), "tool": tool, "n_jobs": 2, "sweeps": GIBBS_SWEEPS}
            row |= {"seconds": fit["seconds"], "log_joint": per_token}
            record("threads", [row], ["corpus", "tool", "n_jobs"], packages=["tomotopy", "topica"])


def run(corpus: str) -> None:
    run_scaling(corpus)
    run_ours(corpus)
    run_peers(corpus)
