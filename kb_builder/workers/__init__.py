"""Worker processes on this machine, for reading, ranking and linking."""
