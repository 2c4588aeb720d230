"""A trail, and a walk over it, as SVG or on Matplotlib's axes. One unit is one square."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FOOD, EATEN, GAP, PATH = "#1f2933", "#e0a030", "#dfe3e8", "#d1382f"


def draw(
    food: NDArray[np.bool_], gaps: NDArray[np.bool_], path: NDArray[np.int32] | None = None
) -> str:
    height, width = food.shape
    eaten = np.zeros_like(food)
    marks = ""
    if path is not None:
        eaten[path[:, 1], path[:, 0]] = food[path[:, 1], path[:, 0]]
        (x0, y0), (x1, y1) = path[0] + 0.5, path[-1] + 0.5
        marks = (
            f'<g stroke="{PATH}" stroke-width="0.18" stroke-linejoin="round">'
            f'<path d="{_line(path)}" fill="none"/>'
            f'<circle cx="{x0}" cy="{y0}" r="0.33" fill="white"/>'
            f'<circle cx="{x1}" cy="{y1}" r="0.3" fill="{PATH}"/></g>'
        )
    layers = (gaps, GAP), (food & ~eaten, FOOD), (eaten, EATEN)
    squares = "".join(f'<path d="{_squares(where)}" fill="{colour}"/>' for where, colour in layers)
    scale = min(640 / max(width, height), 13)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width * scale:.0f}" height="{height * scale:.0f}">'
        f'<rect width="{width}" height="{height}" fill="#fafafa" stroke="#999" stroke-width="0.1"/>'
        f"{squares}{marks}</svg>"
    )


def _squares(where: NDArray[np.bool_]) -> str:
    return "".join(f"M{x}.06 {y}.06h.88v.88h-.88z" for y, x in np.argwhere(where).tolist())


def _line(path: NDArray[np.int32]) -> str:
    """Lifts the pen where the ant wraps round an edge."""
    distances = np.abs(np.diff(path, axis=0, prepend=[[-9, -9]])).sum(axis=1)
    steps = zip(path.tolist(), distances.tolist(), strict=True)
    return "".join(
        f"{'L' if distance == 1 else 'M'}{x}.5 {y}.5" for (x, y), distance in steps if distance
    )


def plot_trail(
    axes: "Axes",
    food: NDArray[np.bool_],
    gaps: NDArray[np.bool_],
    start: tuple[int, int],
    heading: str,
) -> None:
    from matplotlib.colors import ListedColormap

    colours = ListedColormap(["#fafafa", GAP, FOOD])
    axes.imshow(gaps + 2 * food, cmap=colours, vmin=0, vmax=2, interpolation="none")
    arrow = {"east": ">", "south": "v", "west": "<", "north": "^"}[heading]
    axes.plot(*start, marker=arrow, color=PATH)
    axes.grid(False)
