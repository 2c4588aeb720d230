"""File formats. Each turns text into plain data, or plain data into text."""
