"""A module for each source format, which turns its records into entries. `registry` lists them."""
