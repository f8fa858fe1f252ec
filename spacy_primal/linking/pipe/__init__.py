"""The parts of the `primal_meaning` pipe: span extensions, scoring, saving and loading."""
