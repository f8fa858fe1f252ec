"""`python -m kb_builder` is the `primal` command."""

from kb_builder.cli.app import main

main()
