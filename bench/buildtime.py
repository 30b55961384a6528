"""Measures the CPU time to build the README's short program, as a ratio to that of a program that uses only lo.

Only the standard library is cached, as in the Go playground. The builds take turns, and each figure is a median.
It fails if the ratio for the first checkout is above the limit. It needs Unix.
"""

import argparse
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

LIMIT = 4.6
ONLY_LO = """package main

import (
	"fmt"

	"github.com/samber/lo"
)

func main() {
	sold := lo.Filter([]int64{3, 0, 4}, func(sold int64, _ int) bool { return sold > 0 })
	fmt.Println(lo.Mean(lo.Map(sold, func(sold int64, _ int) float64 { return float64(sold) })))
}
"""


def go(folder, cache, *args):
    env = {**os.environ, "GOCACHE": str(cache), "GOFLAGS": "-mod=mod", "GOWORK": "off", "CGO_ENABLED": "0"}
    return subprocess.run(["go", *args], cwd=folder, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout


def write_module(folder, checkout, program, cache):
    """Makes a module of a program, with the checkout's versions, and caches the standard packages that it needs."""
    folder.mkdir()
    (folder / "main.go").write_text(program)
    for name in "go.mod", "go.sum":
        shutil.copy(checkout / name, folder)
    library = go(checkout, cache, "list", "-m").strip()
    go(folder, cache, "mod", "edit", "-module=play", f"-require={library}@v0.0.0", f"-replace={library}={checkout}")
    go(folder, cache, "build", *go(folder, cache, "list", "-deps", "-f", "{{if .Standard}}{{.ImportPath}}{{end}}", ".").split())
    return folder


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def build(folder, cache):
    """Builds with a copy of the cache. Returns the CPU seconds of the whole, and those of each step."""
    with tempfile.TemporaryDirectory() as scratch:
        copy, graph = shutil.copytree(cache, Path(scratch, "cache")), Path(scratch, "graph.json")
        before = cpu_seconds()
        go(folder, copy, "build", "-buildvcs=false", f"-debug-actiongraph={graph}", "-o", Path(scratch, "program"))
        total = cpu_seconds() - before
        actions = [action for action in json.loads(graph.read_text()) if action.get("CmdUser")]
    return total, {f"{a['Mode']} {a['Package']}": (a["CmdUser"] + a.get("CmdSys", 0)) / 1e9 for a in actions}


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("checkouts", nargs="*", type=Path, default=[Path(__file__).parent.parent], help="those to measure (default: this one)")
parser.add_argument("--rounds", type=int, default=5, help="how many times to build each program (default: 5)")
parser.add_argument("--steps", action="store_true", help="also list the time of each package, and of the link")
parser.add_argument("--cache", type=Path, help="a folder of its own in which to keep the standard library between uses")
options = parser.parse_args()

with tempfile.TemporaryDirectory() as work:
    cache = (options.cache or Path(work, "cache")).resolve()
    checkouts = [checkout.resolve() for checkout in options.checkouts]
    programs = {"only lo": write_module(Path(work, "lo"), checkouts[0], ONLY_LO, cache)}
    for i, checkout in enumerate(checkouts):
        first = re.search(r"```go\n(package main.*?)```", (checkout / "README.md").read_text(), re.DOTALL)[1]
        programs[checkout] = write_module(Path(work, str(i)), checkout, first, cache)
    totals, steps = defaultdict(list), defaultdict(lambda: defaultdict(list))
    for _ in range(options.rounds):
        for name, folder in programs.items():
            total, each = build(folder, cache)
            totals[name].append(total)
            for step, seconds in each.items():
                steps[name][step].append(seconds)

ratios = {name: [total / lo for total, lo in zip(totals[name], totals["only lo"])] for name in programs}
for name in programs:
    print(f"{median(totals[name]):6.2f} s  {median(ratios[name]):.2f}x ({min(ratios[name]):.2f} to {max(ratios[name]):.2f})  {name}")
    if options.steps:
        for seconds, step in sorted(((median(each), step) for step, each in steps[name].items()), reverse=True):
            print(f"{seconds:12.2f} s  {step}")
if median(ratios[checkouts[0]]) > LIMIT:
    sys.exit(f"{checkouts[0]} takes more than {LIMIT} times as long as lo alone")
