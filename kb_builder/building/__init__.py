"""The steps of `kb_builder.build`, which `build_kb.py` runs in order.

Entries that are ranked already are reused. The others are cut into tasks, ranked by a pool, and written in order.
"""
