"""Trains a ranking model.

`examples` and `data` turn entries into training and held-out examples. `run.train_model` then initialises the model,
pretrains it on a corpus, runs the `supervised` tasks through the one `loop`, and fits the `calibration`.
"""
