"""Learning from labelled mentions. `learn.py` is a whole run; `fast/label_signals.py` uses what it stores."""
