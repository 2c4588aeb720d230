"""Tasks: what candidates are scored on."""
