"""A file for each scorer. All follow `ranking.protocol.Scorer`."""
