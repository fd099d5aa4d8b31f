"""The figures of the speed benchmark."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from speed_servers import Hamsift

RUNS = 3
HAMSIFT = "hamsift"


class Table:
    """Figures by what was measured, and then by who."""

    def __init__(self) -> None:
        self.figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def add(self, what: str, who: str, figure: float) -> None:
        self.figures[what][who].append(figure)

    def show(self) -> None:
        print("| what | hamsift | beside | its figure | ratio |\n|---|---:|---|---:|---:|")
        for what, runs in self.figures.items():
            medians = {who: statistics.median(figures) for who, figures in runs.items()}
            ours = medians.pop(HAMSIFT)
            cells = [f"{who} | {number(figure)} | {ours / figure:.2f}"
                     for who, figure in medians.items()]
            for cell in cells or ["| |"]:
                print(f"| {what} | {number(ours)} | {cell} |")


def number(figure: float) -> str:
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"


def add_latency_during(hamsift: Hamsift, mail: Path, table: Table, what: str,
                       work: Callable[[], object]) -> None:
    with ThreadPoolExecutor(1) as background:
        start = time.perf_counter()
        ended = background.submit(lambda: (work(), time.perf_counter())[1])
        latencies = [hamsift.load(mail, clients=1)["p99"]]
        while not ended.done():
            latencies.append(hamsift.load(mail, clients=1)["p99"])
        table.add(f"{what}, seconds", HAMSIFT, ended.result() - start)
        table.add(f"{what}, the milter's worst p99 meanwhile, ms", HAMSIFT, max(latencies))
