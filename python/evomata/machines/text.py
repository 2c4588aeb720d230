"""A machine as a table for the terminal."""

from evomata.common.terminal import columns
from evomata.machines.table import Link, Table, module_name


def machine_table(table: Table) -> str:
    """A row for each state: `>` marks the start and `*` what is frozen."""

    def cell(link: Link, own: int) -> str:
        handover = "" if link.control == own else f", then {module_name(link.control)}"
        return f"{link.output} -> {link.next}{handover}{'*' * link.frozen}"

    rows = []
    for own, module in enumerate(table.modules()):
        rows.append([module_name(own), *map(str, table.signature.inputs)])
        for number, state in enumerate(module.states):
            name = f"{'>' if number == module.start else ' '} {number}{'*' * state.frozen}"
            rows.append([name, *(cell(link, own) for link in state.links)])
    initial = table.initial_symbol
    return ("" if initial is None else f"initial output: {initial}\n") + columns(rows)
