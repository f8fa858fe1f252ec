"""The review sheet's layout, and reading its marks."""
