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
    fractions = [rng.fraction() for _ in range(room.inputs)]
    return State(
        [
            Link(fraction.pick(room.outputs), fraction.below(size), fraction.pick(room.controls))
            for fraction in fractions
        ]
    )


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
    number = (fraction := rng.fraction()).below(len(all_rooms))
    module, room, applied = machine.modules[number], all_rooms[number], []
    chances = [settings.add_chance, settings.delete_chance, settings.start_chance, 1, 1, 1]
    most = [settings.max_added, settings.max_deleted, 1]
    most += [settings.max_new_links, settings.max_new_outputs, settings.max_new_controls]
    kinds = range(6 if len(all_rooms) > 1 else 5)
    weights = {
        (OPERATORS[kind], count): chances[kind] / most[kind]
        for kind in kinds
        for count in range(1, most[kind] + 1)
        if chances[kind]
    }
    # Of a Poisson number of operators, those that chance lets through are a Poisson number too.
    for _ in range(fraction.poisson(settings.mean_operators * sum(weights.values()) / len(kinds))):
        operator, count = list(weights)[rng.fraction().weighted(weights.values())]
        applied.append(operator)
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
            for state, fraction in rng.distinct(size, count):
                link = fraction.pick(module.states[state].links)
                link.next = fraction.another(range(size), link.next)
        else:
            for at, fraction in rng.distinct(len(module.links), count):
                link = module.links[at]
                if operator == "outputs":
                    link.output = fraction.another(room.outputs, link.output)
                else:
                    link.control = fraction.another(room.controls, link.control)
    return applied


def _draw(parts, frozen, rng):
    while (part := (fraction := rng.fraction()).pick(parts)).frozen != frozen:
        pass
    return part, fraction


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
                _draw(parts, not freeze, rng)[0].frozen = freeze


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
    state_chance, link_chance = settings.state_chance, 1 - settings.state_chance
    # An initial output is as likely to change as one link is to be picked.
    share = 1 if machine.initial_output is None else links / (links + 1)
    for _ in range(count):
        drawn = rng.unit() / share
        if drawn < state_chance * delete_chance:
            if may_delete(module, gone := rng.below(len(module.states)), settings):
                delete_state(module, gone, rng)
        elif drawn < state_chance:
            if len(module.states) < room.max_states:
                add_state(module, room, rng)
        elif drawn < 1:
            link, fraction = _draw(module.links, False, rng)
            if drawn < state_chance + link_chance * settings.output_chance:
                link.output = fraction.pick(room.outputs)
            else:
                link.next = fraction.below(len(module.states))
        else:
            machine.initial_output = rng.another(room.outputs, machine.initial_output)
        watch("mutation")
