"""A file per scorer, behind the protocol in `protocol.py`. Equation numbers are those of arXiv 1808.04660."""
