"""Reading DOT as AALpy and LearnLib write it: Mealy, Moore and accepting machines.

A Moore or accepting machine becomes a classifier: each link gives the label of the state that it
enters, and the initial output is the start state's.
"""

import itertools
import re
from functools import cache
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from evomata import _core
from evomata.common.errors import InputError, brief
from evomata.machines.table import (
    COLUMNS,
    NEXT,
    OUTPUT,
    Purpose,
    Signature,
    Symbol,
    Table,
    alphabet,
    as_word,
    in_order,
)

_ENTITY = re.compile(r"&#(\d{1,6}|10\d{5}|110\d{4}|111[0-3]\d{3});")
_BREAK, _LINE_END = re.compile(r"<br\s*/>"), re.compile(r"\\[nlr]|\n")
_NAME_AND_OUTPUT = re.compile(r"\{?[^|/]*[|/](.*?)\}?")

Numbers = NDArray[np.int64]


class _Node(NamedTuple):
    name: str
    label: str
    shape: str


class _Text(NamedTuple):
    """Of a transition's label. LearnLib gives one output, apart, for several inputs."""

    line: str
    output: str | None = None


class _Drawing(NamedTuple):
    """States and transitions whose labels are still text."""

    attributes: dict[str, str]
    states: list[_Node]
    start: int
    start_label: str
    #: Transitions with equal labels share a text, which is thus read only once.
    texts: list[_Text]
    #: These three are by transition.
    tails: Numbers
    heads: Numbers
    labels: Numbers

    def mistake(self, label: int, what: str) -> InputError:
        at = (self.labels == label).argmax()
        tail, head = (self.states[ends[at]].name for ends in (self.tails, self.heads))
        return InputError(f"the transition {tail} -> {head} {what}")


def read(text: str) -> Table:
    drawing = _drawing(text)

    @cache
    def symbol(text: str, kind: str) -> Symbol:
        text = text.strip()
        word = text if drawing.attributes.get(f"{kind}_are") == "text" else as_word(text)
        if isinstance(word, int):
            return word
        return "" if word == "&empty;" else _ENTITY.sub(lambda found: chr(int(found[1])), word)

    classes = _classes(drawing)
    if classes:
        for label, (_, output) in enumerate(drawing.texts):
            if output is not None:
                raise drawing.mistake(label, "has an output, though the states have them")
        read_texts, said_texts, saying = (
            [text.line for text in drawing.texts],
            classes,
            drawing.heads,
        )
        initial_text = classes[drawing.start]
    else:
        pairs = [_split_mealy(drawing, label) for label in range(len(drawing.texts))]
        read_texts, said_texts = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        saying, initial_text = drawing.labels, drawing.start_label.partition("/")[2]
    for label, read_text in enumerate(read_texts):
        if not read_text.strip():
            raise drawing.mistake(label, "has no input in its label")

    read = [symbol(text, "inputs") for text in read_texts]
    said = [symbol(text, "outputs") for text in said_texts]
    initial = [symbol(initial_text, "outputs")] if classes or initial_text else []
    purpose: Any = "classify" if classes else drawing.attributes.get("purpose")
    signature = Signature(
        alphabet("inputs", in_order(read)),
        alphabet("outputs", in_order(initial + said)),
        purpose=purpose if purpose in get_args(Purpose) else None,
    )
    inputs = np.array(signature.encode(read))[drawing.labels]
    outputs = np.array([signature.output_numbers[symbol] for symbol in said])[saying]
    _check_complete(drawing, signature, inputs)
    links = np.zeros((len(drawing.states), len(signature.inputs), COLUMNS), np.uint16)
    links[drawing.tails, inputs, OUTPUT] = outputs
    links[drawing.tails, inputs, NEXT] = drawing.heads
    initial_number = signature.output_numbers[initial[0]] if initial else None
    return Table(signature, links, [(len(links), drawing.start)], initial_number)


def _drawing(text: str) -> _Drawing:
    try:
        attributes, parsed, edges, values = _core.parse_dot(text)
    except UnicodeEncodeError as error:
        raise InputError(f"character {error.start} is not valid Unicode") from None
    shapes = [value.lower() for value in values]
    nodes = [
        _Node(name, values[label], "doublecircle" if values[rings] == "2" else shapes[shape])
        for name, (label, shape, rings) in parsed
    ]
    is_state = np.array(
        [
            not (name.startswith("__start") or shape in ("point", "none"))
            for name, _, shape in nodes
        ],
        bool,
    )
    from_state, to_state = is_state[edges[:, :2].T]
    if (~from_state).sum() != 1 or not to_state.all():
        raise InputError("mark the start state with exactly one arrow, as in: __start0 -> s0")
    numbers, states = is_state.cumsum() - 1, list(itertools.compress(nodes, is_state.tolist()))
    ((_, start, start_label),) = edges[~from_state]
    tails, heads, edge_labels = edges[from_state].T

    used, labels = np.unique(edge_labels, return_inverse=True)
    lines = [_transitions(values[label]) for label in used.tolist()]
    counts = np.array([len(own) for own in lines], np.int64)
    if (each := counts[labels]).sum() > _core.MAX_LINKS:
        raise InputError(f"the graph has over {_core.MAX_LINKS:,} transitions, the limit")
    # A transition's text is as far from the last of its label as it is from the last of its edge.
    labels = np.arange(each.sum()) + (counts.cumsum()[labels] - each.cumsum()).repeat(each)
    return _Drawing(
        attributes,
        states,
        int(numbers[start]),
        values[start_label],
        list(itertools.chain.from_iterable(lines)),
        numbers[tails].repeat(each),
        numbers[heads].repeat(each),
        labels,
    )


def _transitions(label: str) -> list[_Text]:
    """An edge may stand for several: on separate lines, or as LearnLib's `a | b<br />output`."""
    if len(parts := _BREAK.split(label)) == 2:
        return [_Text(read, parts[1]) for read in parts[0].split(" | ")]
    return [_Text(line) for line in _LINE_END.split(label) if line.strip()] or [_Text("")]


def _classes(drawing: _Drawing) -> list[str] | None:
    """Each state's output, or None for a Mealy machine."""
    states, labels = drawing.states, {state.label for state in drawing.states}
    are_pairs = [output is not None or "/" in line for line, output in drawing.texts]
    if not all(are_pairs) or all("|" in label for label in labels):
        matches = (_NAME_AND_OUTPUT.fullmatch(label.strip()) for label in labels)
        if outputs := {
            label: found[1] for label, found in zip(labels, matches, strict=True) if found
        }:
            if lacking := [state.name for state in states if state.label not in outputs]:
                raise InputError(f"state {lacking[0]} has no output, though other states have")
            return [outputs[state.label] for state in states]
    doubled = [state.shape.startswith("double") for state in states]
    if all(are_pairs) and any(doubled):
        raise InputError("there are both accepting states and input/output labels; keep one kind")
    if not any(doubled):
        if any(are_pairs):
            return None
        if len(states) > 1 and "rejecting" not in drawing.attributes:
            raise InputError(
                "found no outputs: expected edge labels input/output, node labels name|output, "
                "or accepting states with shape=doublecircle"
            )
    meanings = drawing.attributes.get("rejecting", "0"), drawing.attributes.get("accepting", "1")
    return [meanings[accepts] for accepts in doubled]


def _split_mealy(drawing: _Drawing, label: int) -> list[str]:
    text, output = drawing.texts[label]
    if output is not None:
        return [text, output]
    for separator in ("/", " / "):
        if len(pair := text.split(separator)) == 2:
            return pair
    raise drawing.mistake(
        label,
        f"has the label {brief(text)}, which is not input/output; "
        "give each transition its own edge, and write a slash within a symbol as &#47;",
    )


def _check_complete(drawing: _Drawing, signature: Signature, inputs: Numbers) -> None:
    states, width = len(drawing.states), len(signature.inputs)
    _core.check_size(1, states, width)
    counts = np.bincount(drawing.tails * width + inputs, minlength=states * width)
    for wrong, what in (counts > 1, "two transitions"), (counts == 0, "no transition"):
        if wrong.any():
            state, read = divmod(int(wrong.argmax()), width)
            name, symbol = drawing.states[state].name, signature.inputs[read]
            raise InputError(f"state {name} has {what} on input {symbol!r}")
