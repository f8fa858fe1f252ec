"""Fitting a model to entries. `run.train_model` is the way in."""
