"""The scripts that make the data which ships in the package. `spacy project run bundle` runs them in order."""
