"""General tools for computing: arrays, batches, caches, devices, deferred imports and progress."""
