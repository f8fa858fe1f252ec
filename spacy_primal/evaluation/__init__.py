"""Metrics, with bootstrap intervals."""
