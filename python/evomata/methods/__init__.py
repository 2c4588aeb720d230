"""Methods: ways to propose candidates and keep some."""
