"""Coverage and width of every default 95% interval, beside its peers, as Markdown tables.

Each file in `families/` has a list of `CASES`, and its docstring's first line is its title. A peer
is imported inside the function that calls it, so that the test suite runs without it.
"""

import pkgutil
import sys
import time
from importlib import import_module
from pathlib import Path

from tests.benchmarks.timing import print_header, print_row

TOO_HIGH = 0.99  # coverage bought with width is no gain
FAMILIES = {
    module.name: import_module(f"tests.scoreboard.families.{module.name}")
    for module in pkgutil.iter_modules([str(Path(__file__).parent / "families")])
}


def cell(score):
    return f"{100 * score.coverage:.1f} ({score.width:.3g})"


def peer_cell(case, peer):
    if peer not in case.peers:
        return ""
    try:
        return cell(case.score(case.peers[peer], case.peer_samples))
    except ValueError as reason:  # as MAPIE does when there are too few rows for the level
        print(f"{peer} refuses {case.name!r}: {reason}", file=sys.stderr)
        return "refuses"


def print_table(cases):
    """Print a row for each case, and return our scores."""
    peers = list(dict.fromkeys(peer for case in cases for peer in case.peers))
    print_header("population", "goal", "coursekit", *peers)
    scores = []
    for case in cases:
        ours = case.score(case.ours, case.samples)
        met = case.goal <= round(ours.coverage, 3) < TOO_HIGH
        theirs = (peer_cell(case, peer) for peer in peers)
        verdict = cell(ours) if met else f"**{cell(ours)}, missed**"
        print_row(case.name, f"{100 * case.goal:g}", verdict, *theirs)
        scores.append((ours, met))
    return scores


def main(chosen):
    if not set(chosen) <= set(FAMILIES):
        sys.exit(f"Choose from: {', '.join(FAMILIES)}")
    print("Each cell is the coverage in percent, with the median width in brackets.")
    for held_back, title in enumerate(["Used to choose the methods", "Written afterwards"]):
        print(f"\n## {title}")
        scores = []
        for name in chosen or FAMILIES:
            if cases := [case for case in FAMILIES[name].CASES if case.held_back == held_back]:
                print(f"\n### {FAMILIES[name].__doc__.splitlines()[0].rstrip('.')}\n")
                scores += print_table(cases)
        if scores:
            coverages = [100 * score.coverage for score, _ in scores]
            print(
                f"\n{sum(met for _, met in scores)} of {len(scores)} meet their goal. Coverage "
                f"runs from {min(coverages):.1f} to {max(coverages):.1f}%, with a Monte Carlo "
                f"standard error of at most {100 * max(s.error for s, _ in scores):.1f} points."
            )
    print(f"\nThis took {time.process_time():.0f} CPU-seconds.", file=sys.stderr)
