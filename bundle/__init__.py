"""Making the data that ships in the package. `spacy project run bundle` runs these in order."""
