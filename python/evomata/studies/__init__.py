"""Studies: many seeded trials of several methods, compared."""
