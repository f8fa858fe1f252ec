"""Training the `fast` context model. It needs torch, and a pipeline never imports it."""
