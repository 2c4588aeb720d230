"""Evomata evolves small, readable state machines, from a goal or from examples."""

import importlib
from typing import TYPE_CHECKING

from evomata._core import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from evomata.errors import InputError as InputError
    from evomata.errors import StorageError as StorageError
    from evomata.exact import smallest as smallest
    from evomata.experiment import study as study
    from evomata.learning import learn as learn
    from evomata.machine import Machine as Machine
    from evomata.methods.climb import Climb as Climb
    from evomata.methods.freezing_ep import FreezingEP as FreezingEP
    from evomata.methods.gep import GEP as GEP
    from evomata.methods.modular_ep import ModularEP as ModularEP
    from evomata.network import Network as Network
    from evomata.population import Population as Population
    from evomata.report import plots as plots
    from evomata.report.page import write_report as write_report
    from evomata.result import History as History
    from evomata.result import Result as Result
    from evomata.search import Search as Search
    from evomata.search import evolve as evolve
    from evomata.studies.results import Study as Study
    from evomata.tasks.ant import Ant as Ant
    from evomata.tasks.custom import Task as Task
    from evomata.tasks.examples import Examples as Examples
    from evomata.tasks.truth_table import TruthTable as TruthTable
    from evomata.trail import Trail as Trail
    from evomata.trail import Walk as Walk

# Each name is imported on first use, so that a program pays only for what it needs.
_HOMES = {
    "Ant": "tasks.ant",
    "Climb": "methods.climb",
    "Examples": "tasks.examples",
    "FreezingEP": "methods.freezing_ep",
    "GEP": "methods.gep",
    "History": "result",
    "InputError": "errors",
    "Machine": "machine",
    "ModularEP": "methods.modular_ep",
    "Network": "network",
    "Population": "population",
    "Result": "result",
    "Search": "search",
    "StorageError": "errors",
    "Study": "studies.results",
    "Task": "tasks.custom",
    "Trail": "trail",
    "TruthTable": "tasks.truth_table",
    "Walk": "trail",
    "evolve": "search",
    "learn": "learning",
    "plots": "report",
    "smallest": "exact",
    "study": "experiment",
    "write_report": "report.page",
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
