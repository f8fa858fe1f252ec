"""General tools for computing: arrays, batches, caches, devices and progress."""
