"""The parts of `kb_builder.build`: what is reused, how the rest is cut into tasks, and where those are ranked."""
