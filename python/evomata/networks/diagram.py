"""A network's diagram, in Graphviz's language."""

from collections.abc import Sequence

from evomata import _core
from evomata.common.graphviz import STYLE
from evomata.networks.notation import INPUTS, NEURONS, ONE

_POSITIVE_INK, _NEGATIVE_INK = "#444444", "#be123c"


def network_dot(circuits: Sequence[tuple[Sequence[tuple[list[int], list[int], int]], int]]) -> str:
    """A tree for each gene, with the inputs at the bottom."""
    lines = [f'out [label="{"OR" if len(circuits) > 1 else "out"}", shape=doublecircle];']

    def connect(target: str, gene: int, signal: int, look: str) -> None:
        source = f"g{gene}n{signal - _core.MAX_INPUTS}"
        if signal < _core.MAX_INPUTS:
            source = f"input{len(lines)}"
            lines.append(f"{source} [label={INPUTS[signal]}, shape=box, width=0.3, height=0.3];")
        lines.append(f"{target} -> {source} [dir=back{look}];")

    for gene, (neurons, output) in enumerate(circuits):
        connect("out", gene, output, "")
        for number, (sources, weights, threshold) in enumerate(neurons):
            name, kind = f"g{gene}n{number}", NEURONS[len(sources) - 1]
            label = f'{kind}<br/><font point-size="9">≥ {threshold / ONE:g}</font>'
            lines.append(f'{name} [label=<{label}>, style=filled, fillcolor="#f1f1f1"];')
            for source, weight in zip(sources, weights, strict=True):
                ink = _NEGATIVE_INK if weight < 0 else _POSITIVE_INK
                connect(
                    name,
                    gene,
                    source,
                    f', label=" {weight / ONE:g} ", color="{ink}", fontcolor="{ink}"',
                )
    return (
        f"digraph network {{\n  ordering=out;{STYLE}"
        + "".join(f"  {line}\n" for line in lines)
        + "}\n"
    )
