"""One function for each table, which makes it from the files in ``results/``."""

import numpy as np
import pandas as pd

from benchmarks.effects import CASES
from benchmarks.report.results import read, span, table
from benchmarks.speed import SWEEPS

OURS = "ldalab"
RATE = "million_tokens_a_second"


def _races(name: str = "speed") -> pd.DataFrame:
    """For each corpus and K, our means over seeds beside those of the fastest other tool."""
    runs = read(name).query(f"sweeps == {SWEEPS}").groupby(["corpus", "n_topics", "tool"])
    means = runs[[RATE, "log_joint", "peak_mb"]].mean().assign(seeds=runs.size())
    means = means.rename(columns={RATE: "rate"}).reset_index("tool").sort_values("rate")
    peers = means[means.tool != OURS].groupby(["corpus", "n_topics"]).last()
    races = means[means.tool == OURS].join(peers.add_suffix("_peer")).sort_index().reset_index()
    return races.assign(ratio=races.rate / races.rate_peer)


def speed() -> str:
    header = "Corpus", "K", OURS, "Fastest other", "Ratio", "Fit", "Peak MB, ours / theirs", "Seeds"
    rows = [
        (
            *(r.corpus, r.n_topics, f"{r.rate:.1f}", f"{r.tool_peer} {r.rate_peer:.1f}"),
            *(f"{r.ratio:.1f}", f"{r.log_joint - r.log_joint_peer:+.3f}"),
            *(f"{r.peak_mb:.0f} / {r.peak_mb_peer:.0f}", min(r.seeds, r.seeds_peer)),
        )
        for _, r in _races().iterrows()
    ]
    return table(header, rows, "speed")


def speed_avx2() -> str:
    rows = [
        (
            r.corpus,
            r.n_topics,
            f"{r.rate:.1f}",
            f"{r.tool_peer} {r.rate_peer:.1f}",
            f"{r.ratio:.1f}",
        )
        for _, r in _races("speed_avx2").iterrows()
    ]
    return table(["Corpus", "K", OURS, "Fastest other", "Ratio"], rows, "speed_avx2")


def scale_long() -> str:
    rates = read("scale_long").pivot(index="n_topics", columns="longest", values=RATE)
    rows = [(K, *row.map("{:.1f}".format)) for K, row in rates.iterrows()]
    return table(["K", "Short documents", "One of a million tokens"], rows, "scale_long")


def cores() -> str:
    rows = [
        (
            *(f"{r.n_topics:.0f}", *(f"{1e3 * t:.3g}" for t in (r.work, r.repeated, r.per_tile))),
            *(f"{r.n_threads:.0f}", f"{r.model:.1f}", f"{r.replayed:.1f}"),
            "" if np.isnan(r.measured) else f"{r.measured:.1f}",
        )
        for _, r in read("cores").iterrows()
    ]
    header = "K", "W, ms", "R, ms", "G, ms", "P", "Model", "Replayed", "Measured"
    return table(header, rows, "cores")


def scale() -> str:
    rows = [(r.million_tokens, f"{r[RATE]:.1f}", r.peak_mb) for _, r in read("scale").iterrows()]
    return table(["Million tokens", "Million tokens a second", "Peak MB"], rows, "scale")


def heldout() -> str:
    def cell(r: pd.Series) -> str:
        return f"{r.perplexity:.0f}" + ("" if np.isnan(r.seconds) else f" ({r.seconds:.1f})")

    runs = read("heldout")
    runs = runs.assign(cell=runs.apply(cell, axis=1), later=runs.tool != OURS)
    cells = runs.pivot(index=["later", "tool", "iterations"], columns="corpus", values="cell")
    defaults = set(runs[runs.is_default].set_index(["tool", "iterations"]).index)
    rows = [
        (tool, f"**{n}**" if (tool, n) in defaults else n, *row.fillna(""))
        for (_, tool, n), row in cells.iterrows()
    ]
    return table(["Tool", "Iterations", *cells.columns], rows, "heldout")


def recovery() -> str:
    found = read("recovery").groupby("tool").found
    return table(["Tool", "Found, of 30"], [(tool, ", ".join(map(str, n))) for tool, n in found])


def stability() -> str:
    case = ["corpus", "n_topics", "tool", "n_seeds", "n_tenths"]
    columns = ["other_seed", "fewer_documents", "worst_tenth"]
    rows = [
        (*r[case], *(f"{share:.0%}".replace("nan%", "") for share in r[columns]))
        for _, r in read("recovery_stability").sort_values(case).iterrows()
    ]
    shares = "With another seed", "And without a tenth of the documents", "Worst tenth"
    return table(["Corpus", "K", "Tool", "Seeds", "Tenths", *shares], rows)


def transform() -> str:
    seconds = read("transform").pivot(index=["corpus", "n_docs"], columns="tool", values="seconds")
    rows = [
        (corpus, f"{D:,}", *row.map("{:.3g}".format)) for (corpus, D), row in seconds.iterrows()
    ]
    return table(["Corpus", "Documents", *seconds.columns], rows, "transform")


def variational() -> str:
    rows = [
        (*case, _each(runs.perplexity, ".0f"), _each(runs.seconds, ".1f"))
        for case, runs in read("variational").groupby(["corpus", "n_topics"])
    ]
    return table(["Corpus", "K", "Perplexity", "Seconds"], rows, "variational")


def calls_first() -> str:
    steps = read("calls_first").groupby("cache")[["import", "fit", "transform"]].median()
    rows = [
        (cache.title(), *(f"{seconds:.2f}" for seconds in (*row, row.sum())))
        for cache, row in steps.iterrows()
    ]
    header = "numba's cache", "Import", "First fit", "First `transform`", "Sum"
    return table(header, rows, "calls_first")


def calls() -> str:
    ms = 1000 * read("calls").pivot_table("seconds", "call", ["n_docs", "n_topics", "n_words"])
    rows = [
        (f"`{call}`", *("" if np.isnan(t) else f"{t:,.{int(t < 10)}f}" for t in row))
        for call, row in ms.iterrows()
    ]
    sizes = (f"D = {D:,}, K = {K:,}, V = {V:,}" for D, K, V in ms.columns)
    return table(["Call", *sizes], rows, "calls")


def reading() -> str:
    rows = [
        (corpus, f"{D:,}", f"{mb:.1f}", _each(runs.seconds, ".3g"), _each(runs.added_mb, ".0f"))
        for (corpus, D, mb), runs in read("reading").groupby(["corpus", "n_docs", "mb"])
    ]
    return table(["Corpus", "Documents", "File, MB", "Seconds", "Added peak MB"], rows, "reading")


def effects() -> str:
    runs, rows = read("effects").set_index(["case", "method"]), []
    for case in CASES:
        ours, plain = runs.loc[case.name, "estimate_effects"], runs.loc[case.name, "plain"]
        documents = f"{case.n_docs:,} of {case.n_tokens} tokens"
        if case.n_passages > 1:
            documents = f"About {documents}, in {case.n_docs // case.n_passages} clusters"
        shares = ours.covered, ours.largest, ours.rare, plain.largest
        rows.append((documents, *(f"{share:.1%}" for share in shares)))
    topics = "All topics", "The largest effect, -0.2", "A topic of 3 to 6%"
    return table(["Documents", *topics, "The largest effect, plain"], rows)


def embeddings() -> str:
    means = read("embeddings").groupby(["corpus", "tool"]).mean().reset_index()
    means = means.assign(mixtures=means.r2_similarities.fillna(means.r2_shares))
    embedding = 0.9 * read("embeddings_cost").set_index("corpus").seconds  # a fit sees nine tenths
    rows = [
        (
            *("Pairs" if r.corpus == "pairs" else "Single", r.tool, f"{r.n_topics:.0f}"),
            f"{r.outliers:.0%}" if r.outliers else "",
            *(f"{r[name]:.2f}" for name in ("agreement", "mixtures", "npmi", "stability")),
            ("" if OURS in r.tool else f"{embedding[r.corpus]:.0f} + ") + f"{r.seconds:.1f}",
        )
        for _, r in means.iterrows()
    ]
    measures = "Agreement", "Mixtures", "NPMI", "Stability", "CPU seconds"
    return table(["Texts", "Tool", "Topics", "No topic", *measures], rows, "embeddings")


def family() -> str:
    def score(r: pd.Series) -> str:
        return (
            f"Accuracy {r.accuracy:.3f}" if r.accuracy > 0 else f"Error {r.error_years:.1f} years"
        )

    rows = [(r.task, r.tool, f"{r.seconds:.2f}", score(r)) for _, r in read("family").iterrows()]
    return table(["Task", "Tool", "Seconds", "Held out"], rows, "family")


def lightlda_cost() -> str:
    costs = read("lightlda_speed").pivot_table("ns_per_token", ["corpus", "tool"], "n_topics")
    rows = [
        (corpus, _name(tool), *("" if np.isnan(ns) else f"{ns:,.0f}" for ns in row))
        for (corpus, tool), row in costs.iterrows()
    ]
    header = "Corpus", "Sampler", *(f"K = {K:,}" for K in costs.columns)
    return table(header, rows, "lightlda_speed")


def lightlda_bias() -> str:
    rows = [
        (
            *(r.corpus if r.every == 1 else f"1/{r.every} of {r.corpus}", _name(r.sampler)),
            *(r.cycles or "", f"{r.log_joint:.3f}"),
            *(f"{r.topics_per_document:.2f}", f"{r.topics_per_word:.2f}"),
        )
        for _, r in read("lightlda_bias").iterrows()
    ]
    summaries = "log p(w, z) a token", "Topics in a document", "Topics of a word"
    return table(["Corpus", "Sampler", "Cycles", *summaries], rows, "lightlda_bias")


def crossover() -> str:
    samplers, rows = ["lightlda", "auto", "sparse"], []
    for (corpus, K), race in read("crossover").groupby(["corpus", "n_topics"]):
        curves = {name: (run.seconds, run.log_joint) for name, run in race.groupby("sampler")}
        end = min(seconds.max() for seconds, _ in curves.values())
        times = np.linspace(curves["auto"][0].min(), end, 1000)  # from its first sweep
        ahead = np.interp(times, *curves["auto"]) > np.interp(times, *curves["lightlda"])
        lead = f"{times[ahead][0]:.1f} s" if ahead.any() else "the whole race"
        fits = (f"{np.interp(end, *curves[s]):.2f}" if s in curves else "" for s in samplers)
        rows.append((corpus, f"{K:,}", lead, f"{end:.0f} s", *fits))
    header = "Corpus", "K", "LightLDA leads for", "After", *map(_name, samplers)
    return table(header, rows, "crossover")


def threads_scaling() -> str:
    cases = read("threads_scaling").groupby(["corpus", "sampler", "n_topics"])
    rows = [
        (
            *(corpus, _name(sampler), K),
            *(f"{seeds.one_thread.mean():.1f}", f"{seeds.two_threads.mean():.1f}"),
            *(f"{seeds.speed_up.mean():.2f}", f"{seeds.speed_up.min():.2f}"),
            f"{seeds.ceiling.mean():.2f}",
        )
        for (corpus, sampler, K), seeds in cases
    ]
    header = "Corpus", "Sampler", "K", "1 thread", "2 threads", "Gain", "Least gain", "Control"
    return table(header, rows, "threads_scaling")


def threads() -> str:
    rows = [
        (r.corpus, _name(r.tool), r.n_jobs, r.sweeps, f"{r.seconds:.1f}", f"{r.log_joint:.3f}")
        for _, r in read("threads").sort_values(["corpus", "seconds"]).iterrows()
    ]
    header = "Corpus", "Tool", "Threads", "Sweeps", "Seconds", "log p(w, z) a token"
    return table(header, rows, "threads")


def spark() -> str:
    runs, rows = read("spark"), list[tuple]()
    for _, r in runs.iterrows():
        ours = runs[(runs.tool == OURS) & (runs.n_tokens == r.n_tokens)]
        matches = ours.seconds[ours.perplexity <= r.perplexity]
        match = "" if r.tool == OURS else f"{matches.min():.1f}" if len(matches) else "none"
        figures = f"{r.seconds:.1f}", f"{r.perplexity:.0f}", match
        rows.append((f"{r.n_tokens:,}", r.tool, r.settings, r.iterations, *figures))
    names = {"unigram_perplexity": "Word frequencies", "true_perplexity": "The generating model"}
    for column, value in runs.filter(items=names).dropna().iloc[0].items():
        rows.append(("", names[column], "", "", "", f"{value:.0f}", ""))
    header = "Tokens", "Tool", "Settings", "Iterations", "Seconds", "Perplexity"
    return table([*header, "Seconds of our quickest fit that is as good"], rows, "spark")


def spark_memory() -> str:
    rows = [
        (f"{r.n_docs:,}", f"{r.python_mb:.1f} MB", f"{r.jvm_mb:.0f} MB")
        for _, r in read("spark_memory").iterrows()
    ]
    return table(["Documents", "Python allocations", "Live Java heap"], rows, "spark_memory")


def spark_staleness() -> str:
    runs = read("spark_staleness")
    rows = [(r.n_blocks, r.local_sweeps, f"{r.perplexity:.0f}") for _, r in runs.iterrows()]
    return table(["`n_blocks`", "`local_sweeps`", "Perplexity"], rows, "spark_staleness")


def headlines() -> str:
    """The README's table."""
    races, largest = _races().query("n_topics in (20, 100, 1000)"), read("scale").iloc[-1]
    held = read("heldout").query("is_default").pivot(index="corpus", columns="tool").perplexity
    lead = 100 * (1 - held[OURS] / held.drop(columns=OURS).min(axis=1))
    recur = read("recovery_stability").query(f"tool == '{OURS}' and n_topics <= 50")
    threaded = read("threads_scaling").query("sampler == 'auto'")
    gains = threaded.groupby(["corpus", "n_topics"], as_index=False).speed_up.mean()

    def beside_sklearn(name: str, case: str) -> str:
        seconds = read(name).pivot(index=["corpus", case], columns="tool").seconds
        return f"{span(seconds['scikit-learn'] / seconds[OURS])} times scikit-learn"

    rows = {
        "speed": (
            "Gibbs sampling, one thread, K = 20, 100 and 1000",
            f"{span(races.ratio)} times the fastest of tomotopy, MALLET and topica; "
            f"{span(_races('speed_avx2').ratio)} times without AVX-512",
        ),
        "scale": (f"{largest.million_tokens} million tokens at K = 1000", f"{largest.peak_mb} MB"),
        "heldout": (
            "Held-out perplexity of a default fit",
            f"{span(lead)}% below that of the best other tool",
        ),
        "recovery": (
            "Topics that recur, K = 20 to 50",
            f"{span(recur.other_seed, '.0%')} with another seed; "
            f"{span(recur.fewer_documents, '.0%')} with a tenth of the documents dropped too",
        ),
        "transform": ("Mixtures of new documents", beside_sklearn("transform", "n_docs")),
        "threads": (
            f"Two threads, K = {span(gains.n_topics, 'd')}",
            f"{span(gains.speed_up)} times one thread",
        ),
        "variational": ("Variational EM", beside_sklearn("variational", "n_topics")),
    }
    return table(["Task", "Result", "Suite"], [(*row, f"`{name}`") for name, row in rows.items()])


def _each(values: pd.Series, form: str) -> str:
    return " / ".join(f"{value:{form}}" for value in values)


def _name(tool: str) -> str:
    """A sampler of ours is set as the string that names it."""
    return tool if tool in ("topica", "tomotopy") or not tool.islower() else f'`"{tool}"`'
