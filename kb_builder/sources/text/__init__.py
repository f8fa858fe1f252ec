"""Cleaning titles and descriptions, for every format that needs it."""
