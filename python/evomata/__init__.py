"""Evomata evolves small, readable state machines, from a goal or from examples."""

import importlib
from typing import TYPE_CHECKING

from evomata._core import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from evomata.common.errors import InputError as InputError
    from evomata.common.errors import StorageError as StorageError
    from evomata.learning.examples import Examples as Examples
    from evomata.learning.learn import learn as learn
    from evomata.machines.machine import Machine as Machine
    from evomata.machines.population import Population as Population
    from evomata.methods.climb import Climb as Climb
    from evomata.methods.freezing_ep import FreezingEP as FreezingEP
    from evomata.methods.gep import GEP as GEP
    from evomata.methods.modular_ep import ModularEP as ModularEP
    from evomata.networks.network import Network as Network
    from evomata.search.evolve import Search as Search
    from evomata.search.evolve import evolve as evolve
    from evomata.search.result import History as History
    from evomata.search.result import Result as Result
    from evomata.studies.report import plots as plots
    from evomata.studies.report.page import write_report as write_report
    from evomata.studies.results import Study as Study
    from evomata.studies.study import study as study
    from evomata.tasks.ant.proof import smallest as smallest
    from evomata.tasks.ant.task import Ant as Ant
    from evomata.tasks.ant.trail import Trail as Trail
    from evomata.tasks.ant.trail import Walk as Walk
    from evomata.tasks.custom import Task as Task
    from evomata.tasks.truth_table.task import TruthTable as TruthTable

# Each name is imported on first use, so that a program pays only for what it needs.
_HOMES = {
    "Ant": "tasks.ant.task",
    "Climb": "methods.climb",
    "Examples": "learning.examples",
    "FreezingEP": "methods.freezing_ep",
    "GEP": "methods.gep",
    "History": "search.result",
    "InputError": "common.errors",
    "Machine": "machines.machine",
    "ModularEP": "methods.modular_ep",
    "Network": "networks.network",
    "Population": "machines.population",
    "Result": "search.result",
    "Search": "search.evolve",
    "StorageError": "common.errors",
    "Study": "studies.results",
    "Task": "tasks.custom",
    "Trail": "tasks.ant.trail",
    "TruthTable": "tasks.truth_table.task",
    "Walk": "tasks.ant.trail",
    "evolve": "search.evolve",
    "learn": "learning.learn",
    "plots": "studies.report",
    "smallest": "tasks.ant.proof",
    "study": "studies.study",
    "write_report": "studies.report.page",
}
__all__ = ["__version__"]
__all__ += _HOMES

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'evomata' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"evomata.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
