"""Spaces: which candidates a task allows, and how they are made, mutated and admitted."""
