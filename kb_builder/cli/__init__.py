"""The `primal` command: arguments, progress and messages only."""
