"""ROC curves as SVG, on logarithmic axes."""

import html
import itertools
import math

from accuracy_scores import Scores

LEFT, TOP, WIDTH, HEIGHT = 70, 20, 480, 360
FLAGGED_TICKS = (0.01, 0.1, 1, 10)
MISSED_TICKS = (0.01, 0.1, 1, 10, 100)
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")


def along(rate: float, ticks: tuple[float, ...]) -> float:
    """From 0 at the first tick to 1 at the last. Rates beyond them lie on the edge."""
    return math.log(min(max(rate, ticks[0]), ticks[-1]) / ticks[0], ticks[-1] / ticks[0])


def x_of(flagged: float) -> int:
    return round(LEFT + WIDTH * along(flagged, FLAGGED_TICKS))


def y_of(missed: float) -> int:
    return round(TOP + HEIGHT * (1 - along(missed, MISSED_TICKS)))


def text(x: int, y: int, words: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}"{more}>{html.escape(words)}</text>'


def axes() -> list[str]:
    parts = [text(LEFT + WIDTH // 2, TOP + HEIGHT + 42, "ham flagged"),
             text(-TOP - HEIGHT // 2, 18, "spam missed", more=' transform="rotate(-90)"')]
    for tick in FLAGGED_TICKS:
        parts += [f'<path d="M{x_of(tick)} {TOP}v{HEIGHT}" stroke="#ddd"/>',
                  text(x_of(tick), TOP + HEIGHT + 18, f"{tick}%")]
    for tick in MISSED_TICKS:
        parts += [f'<path d="M{LEFT} {y_of(tick)}h{WIDTH}" stroke="#ddd"/>',
                  text(LEFT - 6, y_of(tick) + 4, f"{tick}%", "end")]
    return parts


def steps(scores: Scores) -> str:
    points = [(x_of(flagged), y_of(missed)) for flagged, missed in scores.curve()
              if flagged <= FLAGGED_TICKS[-1]]
    corners = [next(level) for _, level in itertools.groupby(points, lambda point: point[1])]
    return f"M{LEFT} {points[0][1]}" + "".join(f"H{x}V{y}" for x, y in [*corners, points[-1]])


def roc_plot(runs: dict[str, Scores]) -> str:
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 30}" '
             f'height="{TOP + HEIGHT + 55}" font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="white"/>', *axes()]
    for number, (name, colour) in enumerate(zip(runs, itertools.cycle(COLOURS))):
        parts += [f'<path d="{steps(runs[name])}" fill="none" stroke="{colour}" stroke-width="2"/>',
                  text(LEFT + WIDTH - 10, TOP + 20 + 18 * number, name, "end", f' fill="{colour}"')]
    return "\n".join([*parts, "</svg>\n"])
