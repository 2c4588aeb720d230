"""Examples, their readers, and learning a machine from them."""
