"""The threshold network: its value, notation and diagram."""
