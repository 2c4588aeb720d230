"""DOT, SVG and Python."""

import tracemalloc
from xml.etree import ElementTree

import pygraphviz
import pytest
from aalpy.utils import load_automaton_from_file
from hypothesis import given, settings
from hypothesis import strategies as st

import evomata as em
from evomata import _core
from reference.machines import Link, Machine, Module, State
from strategies import AWKWARD, alphabets, build, machines, words

START = '__start0 [label="", shape=none]; __start0 -> s0;'


def texts(svg):
    return [
        node.text for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    ]


def as_classifier(model):
    return em.Machine.from_dict(
        model.document() | {"purpose": "classify", "initial_output": model.outputs[0]}
    )


@given(st.data(), machines())
def test_exported_python_behaves_the_same(data, model):
    word, exported = data.draw(words(model)), {}
    exec(build(model).to_python(), exported)
    assert (exported["run"](word), exported["INITIAL_OUTPUT"]) == (
        model.run(word),
        model.initial_output,
    )


@given(machines(max_modules=2) | machines(AWKWARD, AWKWARD, 1))
def test_our_dot_reads_back_with_the_same_behaviour(model):
    for machine in build(model), as_classifier(model):
        again = em.Machine.from_text(machine.to_dot())
        assert (again.distinguish(machine), again.purpose) == (None, machine.purpose)


@given(st.data(), st.sampled_from(["mealy", "moore", "dfa"]))
def test_aalpy_loads_our_dot(tmp_path, data, kind):
    outputs = {"mealy": ["<C-v>", "é", 3], "moore": ["x", "y y", 3], "dfa": [0, 1]}[kind]
    model = data.draw(machines(["<C-v>", "a b", 7, "label"], outputs, max_modules=2))
    machine, word = (
        build(model) if kind == "mealy" else as_classifier(model),
        data.draw(words(model)),
    )
    (tmp_path / "m.dot").write_text(machine.to_dot(), encoding="utf-8")
    theirs = load_automaton_from_file(tmp_path / "m.dot", kind)
    theirs.reset_to_initial()
    assert [theirs.step(symbol) for symbol in word] == model.run(word)


@pytest.mark.parametrize(
    ("body", "initial", "outputs"),
    [
        (
            's0->s1 [label="a/ x"]; s0->s0 [label="b / y"]; s1->s0 [label="a/y\\nb/x"];',
            None,
            ["x", "x", "y"],
        ),
        ("s0->s0 [label=<a | b<br />x>];", None, ["x", "x", "x"]),
        ('s0->s0 [label="a / 1/2"]; s0->s0 [label="b / y"];', None, ["1/2", "y", "y"]),
        (
            "s1 [shape=doublecircle]; {s0 s1}->s1 [label=a]; {s0 s1}->s0 [label=b];",
            0,
            [1, 0, 0],
        ),
        (
            's0 [label="{ s0 | off }"]; s1 [label="s1|on"];'
            "{s0 s1}->s1 [label=a]; {s0 s1}->s0 [label=b];",
            "off",
            ["on", "off", "off"],
        ),
        (
            's0 [label="0 / off"]; s1 [label="1 / on"];'
            "{s0 s1}->s1 [label=a]; {s0 s1}->s0 [label=b];",
            "off",
            ["on", "off", "off"],
        ),
    ],
)
def test_dot_as_other_tools_write_it(write, body, initial, outputs):
    machine = em.Machine.load(
        write("m.dot", f"\ufeff// title\r\ndigraph g {{\r\n{body}\r\n{START}}}")
    )
    assert (machine.initial_output, machine.run("abb")) == (initial, outputs)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'digraph {{ s0->s1 [label="a/x"]; {START} }}', "state s1 has no transition on input 'a'"),
        (
            f'digraph {{ s0->s0 [label="a/x"]; s0->s0 [label="a /y"]; {START} }}',
            "s0 has two transitions on input 'a'",
        ),
        (f'digraph {{ s0->s0 [label="a/x"]; s0->s0 [label="b"]; {START} }}', "not input/output"),
        (f'digraph {{ s0->s0 [label="a/b/c"]; {START} }}', "not input/output"),
        (f"digraph {{ s0->s0; {START} }}", "no input"),
        ('digraph { s0->s0 [label="a/x"] }', "start state"),
        (f'strict digraph {{ s0->s0 [label="a/x"]; {START} }}', "plain digraph"),
        (f'digraph {{ {{s0 s1}}->s1 [label="a:x"]; {START} }}', "found no outputs"),
        (f'digraph {{ s0 [peripheries=2]; s0->s0 [label="GET /"]; {START} }}', "keep one kind"),
        ("digraph { s0 -> ", "not valid DOT: line 1: expected a name, found the end"),
    ],
)
def test_a_fault_in_dot_is_named(write, text, message):
    with pytest.raises(em.InputError, match=message):
        em.Machine.load(write("m.dot", text))


@settings(max_examples=40)
@given(alphabets(3), st.sampled_from(["\\N", "]]>", "<b>", "&amp;", "\x00", "a\\", " -> "]))
def test_symbols_stay_text_in_a_diagram(inputs, output):
    state = State([Link(output, 0, 0) for _ in inputs])
    shown = texts(build(Machine(inputs, [output], [Module(0, [state])])).to_svg())

    def spelled(symbol):
        return str(symbol) if str(symbol).isprintable() and symbol != "" else repr(symbol)

    for symbol in inputs:
        assert f"{spelled(symbol)} / {spelled(output)}".split() in [text.split() for text in shown]


def test_a_diagram_shows_modules_and_frozen_parts():
    main, sub = State([Link("x", 0, 1, frozen=True)], frozen=True), State([Link("y", 0, 0)])
    shown = texts(
        build(Machine(["a"], ["x", "y"], [Module(0, [main]), Module(0, [sub])]))._repr_svg_()
    )
    assert {"main", "sub-module 1", "0*", "a / x*", "via sub-module 1", "a / y", "to main"} <= set(
        shown
    )


def test_a_network_is_drawn_with_its_weights(cases):
    network = em.Network.from_genes(cases["networks"]["networks"][1]["genes"], inputs=2)
    assert {"1.606", "-1.797", "-0.465", "1.22", "1.753", "a", "b"} <= {
        t.strip() for t in texts(network.to_svg())
    }


def test_a_huge_diagram_is_refused_and_a_notebook_shows_text():
    machine = build(
        Machine(["a"], ["x"], [Module(0, [State([Link("x", n, 0)]) for n in range(400)])])
    )
    assert machine._repr_svg_() is None
    with pytest.raises(em.InputError, match="export DOT"):
        machine.to_svg()


def test_a_walk_draws_itself_and_lifts_the_pen_at_the_edge():
    machine = build(
        Machine(["empty", "food"], ["move"], [Module(0, [State([Link("move", 0, 0)] * 2)])])
    )
    svg = em.Ant([[0, 1, 0, 0]], 5, start=(2, 0)).walk(machine)._repr_svg_()
    assert "M2.5 0.5L3.5 0.5M0.5 0.5L1.5 0.5" in [
        node.get("d") for node in ElementTree.fromstring(svg).iter()
    ]


def test_the_start_may_be_marked_by_a_node_without_a_name():
    text = 'digraph { "" [shape=none]; "" -> s0; s0 -> s0 [label="a/x"] }'
    assert em.Machine.from_text(text).run("a") == ["x"]


def test_dot_is_parsed_as_graphviz_parses_it():
    text = """/* a { comment */ digraph "g" { // another
# a third
      rankdir = LR; node [shape=box] edge [label="a \\"b\\""]
      a -> b -> c [color=red; label=<x<br/>y>]
      subgraph one { node [shape=doublecircle]; d; "e f" [label=-1.5] } -> { a d }
      g [label="two\\\nlines"][shape=none]
    }"""
    (attributes, nodes, edges, values), theirs = (
        _core.parse_dot(text),
        pygraphviz.AGraph(string=text),
    )
    assert attributes == {"rankdir": "LR"}
    assert {name: (values[label], values[shape]) for name, (label, shape, _) in nodes} == {
        node: (node.attr["label"].replace("\\N", ""), node.attr["shape"]) for node in theirs
    }
    ours = [(nodes[tail][0], nodes[head][0], values[label]) for tail, head, label in edges]
    assert sorted(ours) == sorted((*edge, edge.attr["label"]) for edge in theirs.edges())


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('a -> a [label="x/y]', "line 2: expected a name, found '\"'"),
        ("a -> é -> €", "expected a name, found '€'"),
        ("{" * 1_000, "less nesting"),
        (" ".join(f"n{n}" for n in range(40_000)), "32769 nodes, the limit"),
        ("{X} -> {X}".replace("X", " ".join(map(str, range(2_000)))), "edges, the limit"),
        ("a -> " * 3 + 'a [label="' + "x/y\n" * 800_000 + '"]', "transitions, the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_dot_that_is_broken_or_too_large_is_refused(body, message):
    with pytest.raises(em.InputError, match=message):
        em.Machine.from_text(f"digraph {{ __start0 -> a\n{body} }}")


def test_dot_may_begin_with_a_long_comment():
    text = "// licence\n" * 2_000 + "digraph { __start0 -> a; a -> a [label=<x | y<br/>1/2>] }"
    assert em.Machine.from_text(text).run("xy") == ["1/2", "1/2"]


@pytest.mark.parametrize(
    "body",
    [
        'node [shape="LONG"] NODES s0 -> s0 [label="a/b"]',
        'node [label="q|LONG"] NODES s0 -> s0 [label="a"]',
        "s0 -> s0 [label=<INPUTS<br/>LONG>]",
    ],
)
def test_a_long_text_that_many_share_is_kept_once(body):
    body = body.replace("NODES", " ".join(f"s{n}" for n in range(2_000)))
    body = body.replace("INPUTS", " | ".join("a" * 2_000)).replace("LONG", "X" * 20_000)
    tracemalloc.start()
    with pytest.raises(em.InputError, match="transition"):
        em.Machine.from_text(f"digraph {{ {body} __start0 -> s0 }}")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 5_000_000


def test_a_notebook_shows_a_huge_network_as_text():
    network = em.Network.from_genes([("Q" * 90 + "a" * 271 + "0" * 360, [0.5] * 10)], inputs=1)
    assert network._repr_svg_() is None
