"""Pictures of a study, and the page that holds them."""

from evomata.studies.report import plots

__all__ = ["plots"]
