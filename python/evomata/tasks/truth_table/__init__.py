"""Boolean functions, as a task for networks."""
