"""The default context model, which runs on numpy alone."""
