"""A machine's diagram, in Graphviz's language."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator

from evomata.common.graphviz import STYLE
from evomata.machines.table import Link, Module, Table, module_name

#: Lines in the label of one arrow, and characters in one symbol.
MAX_LINES, MAX_SYMBOL = 6, 40

FROZEN_FILL, FROZEN_INK = "#cfe8ff", "#0b62b8"
_MODULE_INKS = ("#444444", "#b4500a", "#15803d", "#7e22ce", "#be123c", "#0e7490")


def _text(symbol: object) -> str:
    """A symbol as harmless text in one of Graphviz's HTML labels."""
    text = str(symbol)
    text = text if text.isprintable() and text.strip() else repr(text)
    text = text if len(text) <= MAX_SYMBOL else text[: MAX_SYMBOL - 1] + "…"
    return re.sub(
        r"[\[\]]", lambda bracket: f"&#{ord(bracket[0])};", html.escape(text).replace("\\", "\\\\")
    )


def _coloured(text: str, ink: str) -> str:
    return f'<font color="{ink}">{text}</font>'


def _ink(module: int) -> str:
    return _MODULE_INKS[module % len(_MODULE_INKS)]


def machine_dot(table: Table) -> str:
    """Each module is a box. A link that hands over control says so, in that module's colour."""
    modules = list(table.modules())
    lines = []
    # Graphviz stacks the boxes from the bottom up.
    for number, module in reversed(list(enumerate(modules))):
        body = list(_module_lines(number, module))
        if number == 0:
            initial = table.initial_symbol
            label = "" if initial is None else f" [label=<{_text(initial)}>]"
            body.append(f"start0 -> m0s{module.start}{label};")
        else:
            body.append(f"start{number} -> m{number}s{module.start};")
        body.append(f"start{number} [shape=point, width=0.08];")
        if len(modules) > 1:
            look = f'label="{module_name(number)}"; labeljust=l; style=rounded;'
            look += f' color="{_ink(number)}";'
            body = [f'subgraph cluster{number} {{ {look} fontcolor="{_ink(number)}";', *body, "}"]
        lines += body
    if any(
        state.frozen or any(link.frozen for link in state.links)
        for m in modules
        for state in m.states
    ):
        lines.append(f"label=<{_coloured('Blue, marked *: frozen', FROZEN_INK)}>;")
    return (
        f"digraph machine {{\n  rankdir=LR;{STYLE}"
        + "".join(f"  {line}\n" for line in lines)
        + "}\n"
    )


def _module_lines(own: int, module: Module) -> Iterator[str]:
    exits = set()
    for number, state in enumerate(module.states):
        name = f"m{own}s{number}"
        frozen = f', style=filled, fillcolor="{FROZEN_FILL}", color="{FROZEN_INK}"' * state.frozen
        yield f'{name} [label="{number}{"*" * state.frozen}"{frozen}];'
        arrows: defaultdict[tuple[str, int, bool], list[Link]] = defaultdict(list)
        for link in state.links:
            # A sub-module that gives control away forgets its state; main goes on from `next`.
            leaves = own != 0 and link.control != own
            target = f"m{own}to{link.control}" if leaves else f"m{own}s{link.next}"
            exits |= {link.control} if leaves else set()
            arrows[target, link.control, link.frozen].append(link)
        for (target, control, is_frozen), links in arrows.items():
            yield f"{name} -> {target} [{_arrow_look(links, own, control, is_frozen)}];"
    for control in sorted(exits):
        look = f'shape=box, style=rounded, height=0.3, margin=0.08, color="{_ink(control)}"'
        look += f', fontcolor="{_ink(control)}"'
        yield f'm{own}to{control} [label="to {module_name(control)}", {look}];'


def _arrow_look(links: list[Link], own: int, control: int, frozen: bool) -> str:
    lines = [f"{_text(link.input)} / {_text(link.output)}{'*' * frozen}" for link in links]
    if len(lines) > MAX_LINES:
        lines[MAX_LINES - 1 :] = [f"and {len(lines) - MAX_LINES + 1} more"]
    look: list[str] = []
    if own == 0 and control != 0:
        lines.append(_coloured(f"via {module_name(control)}", _ink(control)))
        look += "style=dashed", f'color="{_ink(control)}"'
    if frozen:
        look += f'color="{FROZEN_INK}"', f'fontcolor="{FROZEN_INK}"', "penwidth=2"
    return ", ".join([f"label=<{'<br/>'.join(lines)}>", *look])
