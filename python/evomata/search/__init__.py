"""One search: the loop, the ways to drive it, and its result."""
