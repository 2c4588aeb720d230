"""The machine: its value, files, diagrams and code exports."""
