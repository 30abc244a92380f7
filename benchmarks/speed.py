"""Tokens a second, fit and memory of ``LDA.fit`` beside other Gibbs samplers, on one thread."""

import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from benchmarks import contenders
from benchmarks.contenders import Job
from benchmarks.harness import Row, label, load_corpus, machine, measure, peak_mb, record

if TYPE_CHECKING:  # Peers run in processes that import this module, and should not pay for ldalab.
    from ldalab import Corpus

SWEEPS, TRIAL_SWEEPS = 200, 20
PEERS = {"tomotopy": contenders.fit_tomotopy, "topica": contenders.fit_topica}
PEERS |= {"MALLET": contenders.fit_mallet} if contenders.MALLET else {}
SPARSE_PEERS = {"topica", "MALLET"}
SPARSE_GAIN = 1.6  # Their sweeps get cheaper as the counts thin out, so a trial understates them.
NEAR_TARGET = 2.5, 3.5  # Ratios between these are measured with two more seeds.
WITHOUT_AVX512 = {
    "NUMBA_CPU_NAME": "x86-64-v3",
    "NUMBA_CPU_FEATURES": "",
    "TOMOTOPY_ISA": "avx2",
    "JAVA_TOOL_OPTIONS": "-XX:UseAVX=2",
}


def run(corpus: str) -> None:
    for n_topics in (20, 100, 1000):
        finalists = shortlist(corpus, n_topics)
        seconds = compare(corpus, n_topics, ["ldalab", *finalists])
        fastest = min(finalists, key=seconds.__getitem__)
        if NEAR_TARGET[0] < seconds[fastest] / seconds["ldalab"] < NEAR_TARGET[1]:
            compare(corpus, n_topics, ["ldalab", fastest], seeds=[1, 2])
        if "avx512f" in machine()["vectors"]:
            compare(corpus, n_topics, ["ldalab", *finalists], is_narrow=True)


def shortlist(corpus: str, n_topics: int) -> list[str]:
    """Try every peer briefly, and name those that could win a whole run."""
    trial = compare(corpus, n_topics, list(PEERS), n_sweeps=TRIAL_SWEEPS)
    leader = min(trial, key=trial.__getitem__)
    rival = min(SPARSE_PEERS & set(trial), key=trial.__getitem__, default=leader)
    return sorted({leader, rival}) if trial[rival] < SPARSE_GAIN * trial[leader] else [leader]


def compare(
    corpus: str,
    n_topics: int,
    tools: list[str],
    seeds: Sequence[int] = (0,),
    n_sweeps: int = SWEEPS,
    is_narrow: bool = False,
) -> dict[str, float]:
    """Run the tools back to back, record the rows, and return each tool's seconds."""
    from ldalab import Corpus

    loaded = Corpus.from_counts(load_corpus(corpus).counts)  # the same token order for every tool
    with saved(loaded) as folder:
        rows: list[Row] = [
            {"corpus": label(corpus)}
            | score(tool, Job(folder, n_topics, n_sweeps, seed), loaded, is_narrow)
            for seed in seeds
            for tool in tools
            if tool != "topica" or n_topics <= loaded.n_words  # It refuses more topics than words.
        ]
    keys = ["corpus", "n_topics", "tool", "sweeps", "seed"]
    is_avx2 = is_narrow or machine()["vectors"][-1:] == ["avx2"]
    record("speed_avx2" if is_avx2 else "speed", rows, keys, packages=["tomotopy", "topica"])
    return {row["tool"]: row["seconds"] for row in rows}


@contextmanager
def saved(corpus: "Corpus") -> Iterator[Path]:
    """A temporary folder that holds the corpus in the form that a ``Job`` reads."""
    with tempfile.TemporaryDirectory() as folder:
        tokens: Row = {"words": corpus.words, "starts": corpus.starts, "n_words": corpus.n_words}
        np.savez(Path(folder) / "tokens.npz", **tokens)
        yield Path(folder)


def score(tool: str, job: Job, corpus: "Corpus", is_narrow: bool = False) -> Row:
    """Run one job in a fresh process. ``log_joint`` is log p(w, z) a token, by our formula."""
    from ldalab.chain.joint import log_joint

    fit = measure(fit_any, tool, job, WITHOUT_AVX512 if is_narrow else {})
    if tool != "ldalab":
        fit["log_joint"] = log_joint(corpus, fit["z"], job.n_topics, job.alpha, job.beta)
    return {
        "n_topics": job.n_topics,
        "tool": tool,
        "sweeps": job.n_sweeps,
        "seed": job.seed,
        "seconds": round(fit["seconds"], 3),
        "million_tokens_a_second": round(corpus.n_tokens * job.n_sweeps / fit["seconds"] / 1e6, 2),
        "log_joint": round(fit["log_joint"] / corpus.n_tokens, 4),
        "peak_mb": round(fit["peak_mb"]),
    }


def fit_ours(job: Job) -> Row:
    from ldalab import LDA, Corpus

    tokens = np.load(job.folder / "tokens.npz")
    corpus = Corpus(tokens["words"], tokens["starts"], map(str, range(tokens["n_words"])))
    settings: Row = {"n_components": job.n_topics, "alpha": job.alpha, "beta": job.beta}
    settings["init"] = "random"  # as the other tools start
    LDA(**settings, n_iter=2).fit(np.ones((2, 2)))  # Loading the compiled code is not timed.
    model = LDA(**settings, n_iter=job.n_sweeps, random_state=job.seed, progress=False)
    start = time.perf_counter()
    model.fit(corpus)
    return {"seconds": time.perf_counter() - start, "log_joint": model.log_joint_[-1]}


def fit_any(tool: str, job: Job, environment: dict[str, str]) -> Row:
    os.environ.update(environment)  # before the tool is imported
    if tool == "ldalab":
        return fit_ours(job)
    fit = PEERS[tool](job)
    return {"seconds": fit.seconds, "peak_mb": peak_mb(), "z": fit.z().astype(np.int32)}
