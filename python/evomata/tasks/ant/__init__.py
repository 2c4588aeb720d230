"""The artificial ant: its task, trails, pictures and exact search."""
