"""Pictures of a study, and the page that holds them."""

from evomata.report import plots

__all__ = ["plots"]
