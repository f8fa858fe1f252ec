"""Safe files: atomic outputs, versioned folders and fingerprints."""
