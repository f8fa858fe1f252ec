"""Putting quantities and ranked entries into words, for messages, pages and notebooks."""
