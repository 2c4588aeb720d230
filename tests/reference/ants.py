import itertools
from typing import NamedTuple

from reference.machines import Link, Machine, Module, State

MOVES = [(1, 0), (0, 1), (-1, 0), (0, -1)]
TURNS = {"left": -1, "right": 1, "move": 0, "wait": 0}


class Walk(NamedTuple):
    food: int
    last_meal: int
    path: list


def walk(machine, grid, steps, start=(0, 0), heading=0):
    food = {(x, y) for y, row in enumerate(grid) for x, cell in enumerate(row) if cell}
    total, last_meal, path, position = len(food), 0, [start], machine.start()
    food.discard(start)
    for step in range(1, steps + 1):
        if not food:
            break
        (x, y), (dx, dy) = path[-1], MOVES[heading]
        ahead = (x + dx) % len(grid[0]), (y + dy) % len(grid)
        action, position = machine.step(position, "food" if ahead in food else "empty")
        heading = (heading + TURNS[action]) % 4
        path.append(ahead if action == "move" else (x, y))
        if path[-1] in food:
            food.remove(path[-1])
            last_meal = step
    return Walk(total - len(food), last_meal, path)


def score(machine, grids, steps, start, heading, time_bonus):
    walks = [walk(machine, grid, steps, start, heading) for grid in grids]
    time = sum(each.last_meal if each.food else steps for each in walks)
    return sum(each.food for each in walks) + time_bonus * (1 - time / (steps * len(grids)))


def every_machine(states, actions, eat_on_sight):
    choices = [Link(action, to, 0) for action in actions for to in range(states)]
    on_food = [link for link in choices if link.output == "move" or not eat_on_sight]
    rows = [State(list(links)) for links in itertools.product(choices, on_food)]
    for table in itertools.product(rows, repeat=states):
        yield Machine(["empty", "food"], list(actions), [Module(0, list(table))])
