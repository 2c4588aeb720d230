"""DOT as AALpy and LearnLib read and write it: Mealy, Moore and accepting machines.

A Moore or accepting machine becomes a classifier: each link gives the label of the state that it
enters, and the initial output is the start state's.
"""

import itertools
import re
from functools import cache, lru_cache
from typing import Any

import numpy as np

from evomata import _core
from evomata.errors import InputError, brief
from evomata.formats import dot_syntax
from evomata.table import (
    COLUMNS,
    NEXT,
    OUTPUT,
    Signature,
    Symbol,
    Table,
    alphabet,
    as_word,
    in_order,
)

_ACCEPTING = ("1", "+", "true", "yes", "accept", "accepted", "positive", "pos")
_ENTITY = re.compile(r"&#(\d{1,6}|10\d{5}|110\d{4}|111[0-3]\d{3});")
#: Characters that DOT, its record labels or a reader that goes by lines would take for syntax.
_AWKWARD = re.compile(
    r'["\\&/|{}]|(?<=-)>|^\s|\s\Z|_(?=_start)|d(?=oublecircle)|[^\S ]|[\x00-\x1f\x7f]'
)


def write(table: Table) -> str:
    """A flat machine. What would be syntax in a symbol becomes an entity, which Graphviz draws."""
    signature = table.signature
    (module,) = table.modules()
    inputs, outputs = _Spelling(signature.inputs), _Spelling(signature.outputs)
    lines = [
        f'{name}_are="text";'
        for name, it in [("inputs", inputs), ("outputs", outputs)]
        if it.digits_are_text
    ]
    start_label = ""
    if signature.purpose == "classify" and (initial := table.initial_symbol) is not None:
        # A state is needed for each label that a state of the machine is entered with.
        nodes = {(module.start, initial): 0}
        pending, arrows = [(module.start, initial)], []
        for node in pending:
            for link in module.states[node[0]].links:
                if (target := (link.next, link.output)) not in nodes:
                    nodes[target] = len(nodes)
                    pending.append(target)
                arrows.append(f's{nodes[node]} -> s{nodes[target]} [label="{inputs[link.input]}"];')
        lines += [*_labelled_states([label for _, label in nodes], outputs), *arrows]
        start = 0
    else:
        lines += [f'purpose="{signature.purpose}";'] if signature.purpose else []
        lines += [f's{number} [label="s{number}"];' for number in range(len(module.states))]
        lines += [
            f's{number} -> s{link.next} [label="{inputs[link.input]}/{outputs[link.output]}"];'
            for number, state in enumerate(module.states)
            for link in state.links
        ]
        start = module.start
        if table.initial_symbol is not None:
            start_label = f"/{outputs[table.initial_symbol]}"
    lines += '__start0 [label="", shape=none];', f'__start0 -> s{start} [label="{start_label}"];'
    return "digraph machine {\n" + "".join(f"{line}\n" for line in lines) + "}\n"


class _Spelling(dict[Symbol, str]):
    """Digits read back as an integer, unless the graph says that its alphabet is text."""

    def __init__(self, symbols: tuple[Symbol, ...]) -> None:
        numeric = [
            symbol for symbol in symbols if isinstance(symbol, str) and as_word(symbol) != symbol
        ]
        self.digits_are_text = bool(numeric) and all(isinstance(symbol, str) for symbol in symbols)
        for symbol in symbols:
            text = _AWKWARD.sub(lambda found: f"&#{ord(found[0])};", str(symbol))
            disguise = symbol in numeric and not self.digits_are_text
            self[symbol] = f"&#{ord(text[0])};{text[1:]}" if disguise else text or "&empty;"


def _labelled_states(labels: list[Symbol], outputs: _Spelling) -> list[str]:
    if len(outputs) > 2:
        spelled = (
            re.sub("[<>]", lambda found: f"&#{ord(found[0])};", outputs[label]) for label in labels
        )
        return [
            f's{n} [label="s{n}|{text}", shape=record, style=rounded];'
            for n, text in enumerate(spelled)
        ]
    *rest, accepting = sorted(outputs, key=lambda label: str(label).lower() in _ACCEPTING)
    if not rest and str(accepting).lower() not in _ACCEPTING:
        meanings = {"rejecting": accepting}
    else:
        meanings = dict(zip(["accepting", "rejecting"], [accepting, *rest], strict=False))
    lines = [
        f'{key}="{outputs[value].replace("label", "&#108;abel")}";'
        for key, value in meanings.items()
    ]
    for number, label in enumerate(labels):
        shape = "doublecircle" if label == meanings.get("accepting") else "circle"
        lines.append(f's{number} [label="s{number}", shape={shape}];')
    return lines


def looks_like_dot(text: str) -> bool:
    return not text.lstrip().startswith(("{", "[")) and "graph" in text[:10_000].lower()


@lru_cache(maxsize=4_096)
def _transitions(label: str) -> list[str]:
    """An edge may stand for several: on separate lines, or as LearnLib's `a | b<br />output`."""
    if len(parts := re.split(r"<br\s*/>", label)) == 2:
        return [f"{read} / {parts[1]}" for read in parts[0].split(" | ")]
    return [line for line in re.split(r"\\[nlr]|\n", label) if line.strip()] or [""]


def _shape(node: dot_syntax.Attributes) -> str:
    return "doublecircle" if node.get("peripheries") == "2" else node.get("shape", "").lower()


def read(text: str) -> Table:
    graph = dot_syntax.parse(text, most_edges=_core.MAX_LINKS + 1)
    markers = {
        name
        for name, node in graph.nodes.items()
        if name.startswith("__start") or _shape(node) in ("point", "none")
    }
    starts = [edge for edge in graph.edges if edge[0] in markers]
    states = [name for name in graph.nodes if name not in markers]
    numbers = {name: number for number, name in enumerate(states)}
    if len(starts) != 1 or any(head not in numbers for _, head, _ in graph.edges):
        raise InputError("mark the start state with exactly one arrow, as in: __start0 -> s0")
    _, start, start_arrow = starts[0]
    start_label = start_arrow.get("label", "")

    @cache
    def symbol(text: str, kind: str) -> Symbol:
        text = text.strip()
        word = text if graph.attributes.get(f"{kind}_are") == "text" else as_word(text)
        if isinstance(word, int):
            return word
        return "" if word == "&empty;" else _ENTITY.sub(lambda found: chr(int(found[1])), word)

    edges = [
        (tail, head, line)
        for tail, head, edge in graph.edges
        if tail in numbers
        for line in _transitions(edge.get("label", ""))
    ]
    labels = _state_labels(graph, states, [line for _, _, line in edges])
    links: dict[tuple[str, Symbol], tuple[Symbol, str]] = {}
    for tail, head, line in edges:
        read_text, said = (line, labels[head]) if labels else _split_mealy(line, tail, head)
        if not read_text.strip():
            raise InputError(f"the transition {tail} -> {head} has no input in its label")
        if (key := (tail, symbol(read_text, "inputs"))) in links:
            raise InputError(f"state {tail} has two transitions on input {key[1]!r}")
        links[key] = symbol(said, "outputs"), head

    initial_text = labels[start] if labels else start_label.partition("/")[2] or None
    initial = [] if initial_text is None else [symbol(initial_text, "outputs")]
    inputs = alphabet("inputs", in_order(read for _, read in links))
    outputs = alphabet("outputs", in_order([*initial, *(said for said, _ in links.values())]))
    _core.check_size(1, len(states), len(inputs))
    purpose: Any = "classify" if labels else graph.attributes.get("purpose")
    signature = Signature(
        inputs,
        outputs,
        purpose=purpose if purpose in ("classify", "transduce", "predict") else None,
    )
    try:
        ordered = [links[key] for key in itertools.product(states, inputs)]
    except KeyError as error:
        raise InputError(
            "state {} has no transition on input {!r}".format(*error.args[0])
        ) from None
    table = np.zeros((len(ordered), COLUMNS), np.uint16)
    table[:, OUTPUT] = [signature.output_numbers[said] for said, _ in ordered]
    table[:, NEXT] = [numbers[head] for _, head in ordered]
    initial_number = signature.output_numbers[initial[0]] if initial else None
    return Table(
        signature,
        table.reshape(len(states), -1, COLUMNS),
        [(len(states), numbers[start])],
        initial_number,
    )


def _state_labels(
    graph: dot_syntax.Graph, states: list[str], edge_labels: list[str]
) -> dict[str, str] | None:
    """Each state's output, or None for a Mealy machine."""
    texts = {name: graph.nodes[name].get("label", "") for name in states}
    outputs = {name: re.fullmatch(r"\{?[^|/]*[|/](.*?)\}?", texts[name].strip()) for name in states}
    all_pairs = all("/" in label for label in edge_labels)
    if any(outputs.values()) and (not all_pairs or all("|" in texts[name] for name in states)):
        if lacking := [name for name, found in outputs.items() if not found]:
            raise InputError(f"state {lacking[0]} has no output, though other states have")
        return {name: found[1] for name, found in outputs.items() if found}
    doubled = {name: _shape(graph.nodes[name]).startswith("double") for name in states}
    if all_pairs and any(doubled.values()):
        raise InputError("there are both accepting states and input/output labels; keep one kind")
    if not any(doubled.values()):
        if any("/" in label for label in edge_labels):
            return None
        if len(states) > 1 and "rejecting" not in graph.attributes:
            raise InputError(
                "found no outputs: expected edge labels input/output, node labels name|output, "
                "or accepting states with shape=doublecircle"
            )
    accepting, rejecting = (
        graph.attributes.get("accepting", "1"),
        graph.attributes.get("rejecting", "0"),
    )
    return {name: accepting if doubled[name] else rejecting for name in states}


def _split_mealy(label: str, tail: str, head: str) -> tuple[str, str]:
    for separator in ("/", " / "):
        if label.count(separator) == 1:
            read_text, _, said = label.partition(separator)
            return read_text, said
    raise InputError(
        f"the transition {tail} -> {head} has the label {brief(label)}, which is not input/output; "
        "give each transition its own edge, and write a slash within a symbol as &#47;"
    )
