"""Each operator changes a machine in place. Settings are the attributes of a method."""

import math
from typing import NamedTuple

from reference.machines import Link, Machine, Module, State

OPERATORS = ["add", "delete", "start", "links", "outputs", "controls"]


class Room(NamedTuple):
    """What one module may be."""

    inputs: int
    min_states: int
    max_states: int
    outputs: list
    controls: list


def rooms(inputs, outputs, sizes, min_states, hierarchical=False, module_outputs=None):
    return [
        Room(
            len(inputs),
            min_states,
            size,
            list(module_outputs[own] if module_outputs else outputs),
            [to for to in range(len(sizes)) if not hierarchical or to == 0 or to >= own],
        )
        for own, size in enumerate(sizes)
    ]


def random_state(room, size, rng):
    links = []
    for _ in range(room.inputs):
        to = rng.below(size)
        links.append(Link(rng.pick(room.outputs), to, rng.pick(room.controls)))
    return State(links)


def random_machine(inputs, outputs, all_rooms, initial_output, rng):
    modules = []
    for room in all_rooms:
        size = rng.between(room.min_states, room.max_states)
        modules.append(
            Module(rng.below(size), [random_state(room, size, rng) for _ in range(size)])
        )
    initial = rng.pick(all_rooms[0].outputs) if initial_output else None
    return Machine(inputs, outputs, modules, initial)


def add_state(module, room, rng):
    module.states.append(random_state(room, len(module.states) + 1, rng))


def delete_state(module, gone, rng):
    last = len(module.states) - 1
    module.states[gone] = module.states[last]
    del module.states[last]

    def renumber(state):
        return rng.below(last) if state == gone else gone if state == last else state

    for link in module.links:
        link.next = renumber(link.next)
    module.start = renumber(module.start)


def vary_modular(machine, all_rooms, settings, rng):
    """Returns the names of the operators that were applied."""
    number = rng.below(len(all_rooms))
    module, room, applied = machine.modules[number], all_rooms[number], []
    chances = [settings.add_chance, settings.delete_chance, settings.start_chance, 1, 1, 1]
    most = [settings.max_added, settings.max_deleted, 1]
    most += [settings.max_new_links, settings.max_new_outputs, settings.max_new_controls]
    for _ in range(rng.poisson(settings.mean_operators)):
        drawn = rng.below(6 if len(all_rooms) > 1 else 5)
        applies, count = rng.chance(chances[drawn]), rng.between(1, most[drawn])
        if not applies:
            continue
        applied.append(operator := OPERATORS[drawn])
        size = len(module.states)
        if operator == "add":
            for _ in range(min(count, room.max_states - size)):
                add_state(module, room, rng)
        elif operator == "delete":
            for _ in range(min(count, size - room.min_states)):
                delete_state(module, rng.below(len(module.states)), rng)
        elif operator == "start":
            module.start = rng.below(size)
            if number == 0 and machine.initial_output is not None:
                machine.initial_output = rng.another(room.outputs, machine.initial_output)
        elif operator == "links":
            for state in rng.distinct(size, count):
                link = rng.pick(module.states[state].links)
                link.next = rng.another(range(size), link.next)
        else:
            for link in (module.links[at] for at in rng.distinct(len(module.links), count)):
                if operator == "outputs":
                    link.output = rng.another(room.outputs, link.output)
                else:
                    link.control = rng.another(room.controls, link.control)
    return applied


def _draw(parts, frozen, rng):
    while (part := rng.pick(parts)).frozen != frozen:
        pass
    return part


def _frozen(parts):
    return sum(part.frozen for part in parts)


def set_marks(module, settings, freeze, rng):
    links = rng.between(1, settings.max_freeze_links if freeze else settings.max_unfreeze_links)
    for parts, wanted, cap in [
        (module.states, 1, settings.frozen_states_cap),
        (module.links, links, settings.frozen_links_cap),
    ]:
        for _ in range(wanted):
            if _frozen(parts) + 1 <= cap * len(parts) if freeze else _frozen(parts) > 0:
                _draw(parts, not freeze, rng).frozen = freeze


def may_delete(module, number, settings):
    state, left = module.states[number], len(module.states) - 1
    return (
        left > 0
        and not state.frozen
        and not _frozen(state.links)
        and not any(link.frozen and link.next == number for link in module.links)
        and _frozen(module.states) <= settings.frozen_states_cap * left
        and _frozen(module.links) <= settings.frozen_links_cap * (left * len(state.links))
    )


def vary_freezing(machine, room, settings, temperature, rng, watch=lambda operator: None):
    """`watch` is called after each operator, with its kind."""
    (module,) = machine.modules
    for freeze, chance in (True, settings.freeze_chance), (False, settings.unfreeze_chance):
        if rng.chance(chance):
            set_marks(module, settings, freeze, rng)
            watch("marks")
    links, delete_chance = len(module.links), len(module.states) / room.max_states
    count = 1 + math.floor(abs(rng.normal()) * math.sqrt(temperature) * links + 0.5)
    state_chance = settings.state_chance
    for _ in range(count):
        if machine.initial_output is not None and rng.below(links + 1) == 0:
            machine.initial_output = rng.another(room.outputs, machine.initial_output)
        elif (lot := rng.unit()) >= state_chance:
            link = _draw(module.links, False, rng)
            if lot - state_chance < (1 - state_chance) * settings.output_chance:
                link.output = rng.pick(room.outputs)
            else:
                link.next = rng.below(len(module.states))
        elif lot < state_chance * delete_chance:
            if may_delete(module, gone := rng.below(len(module.states)), settings):
                delete_state(module, gone, rng)
        elif len(module.states) < room.max_states:
            add_state(module, room, rng)
        watch("mutation")
