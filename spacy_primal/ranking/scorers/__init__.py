"""The scorers, one in each file. Each follows `ranking.protocol.Scorer`, and is made of `ranking.layers`."""
