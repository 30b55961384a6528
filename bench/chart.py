"""Draws the output of BenchmarkJob as an SVG chart, with the median of repeated runs. docs/performance.md has the command."""

import re
import sys
from statistics import median

import matplotlib.pyplot as plt

JOBS = {
    "City": "CSV: sum by 400 keys",
    "ManyKeys": "CSV: sum and mean by 100,000 keys",
    "g10": "CSV: 5 million groups",
    "JSONFew": "JSON lines into groups",
    "GzipCSV": "gzipped CSV into groups",
    "ParquetFew": "Parquet into groups",
    "CSVToCSV": "CSV, filtered, to CSV",
    "CSVToJSON": "CSV to JSON lines",
    "CSVToGzip": "CSV to gzipped CSV",
    "CSVToParquet": "CSV to Parquet",
    "j2": "join with 5,000 rows",
    "j5": "join with 5 million rows",
    "Sessions": "sessions from JSON lines",
    "SortText": "sort by text, in 64 MiB",
}
PEERS = {"duckdb": "DuckDB", "polars": "Polars", "gnu-sort": "GNU sort", "encoding-csv": "encoding/csv"}
RESULT = re.compile(r"BenchmarkJob/job=(\w+)/impl=(\S+?)(?:-(\d+))?\s+\d+\s+(\d+) ns/op.*?([\d.]+) RSS-MiB")

runs, cores = {}, "1"
for job, impl, procs, nanoseconds, memory in RESULT.findall(sys.stdin.read()):
    runs.setdefault(job, {}).setdefault(impl, []).append((int(nanoseconds) / 1e9, float(memory)))
    cores = procs or "1"

plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "transduce", "font.family": "sans-serif", "font.size": 10})
figure, panels = plt.subplots(1, 2, figsize=(10, 7.5), sharey=True, layout="constrained")
for row, job in enumerate(JOBS):
    medians = {impl: [median(column) for column in zip(*figures)] for impl, figures in runs[job].items()}
    peer = min(PEERS.keys() & medians.keys(), key=medians.get)
    for shift, name, colour, figures in (-0.2, "transduce", "#0b6fb8", medians["ours"]), (0.2, PEERS[peer], "#a9b0b7", medians[peer]):
        for panel, value, label in zip(panels, figures, (f"{figures[0]:.1f} s, {name}", f"{figures[1]:.0f} MiB")):
            panel.bar_label(panel.barh(row + shift, value, 0.38, color=colour), [label], padding=3, fontsize=9)

panels[0].set_yticks(range(len(JOBS)), JOBS.values())
panels[0].invert_yaxis()
for panel, title in zip(panels, (f"Time on {cores} cores, beside the fastest peer", "Peak memory")):
    panel.set_title(title, loc="left")
    panel.set_xticks([])
    panel.margins(x=0.4)
    panel.spines[["top", "right", "bottom"]].set_visible(False)
figure.savefig(sys.argv[1], metadata={"Date": None, "Creator": None})
