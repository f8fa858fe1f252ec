"""A file for each command, holding a function of the same name. Only the file of the command that runs is imported."""

SUMMARIES = {
    "build": "Rank the senses of every expression and write a KB. An interrupted build goes on where it stopped.",
    "draw": "Draw a space's dendrogram around a word or, with no word, its distance curve and threshold.",
    "evaluate": "Measure ranking on labelled entries, or with --kb, linking on labelled documents.",
    "explain": "Link a text, and say why each mention got its link or none.",
    "export": "Write a KB as RDF, JSON Lines or CSV.",
    "link": "Link the spans of documents to a KB, finding the mentions where a document has no spans.",
    "lookup": "Show an expression's senses, best first, or with --id an entity.",
    "rank": "Predict each entry's ranking, as JSON Lines in input order.",
    "report": "Write a page on which to search a KB and see its senses and derivations.",
    "review": "Write a sheet in which to mark primal senses, or with --documents, what mentions mean.",
    "serve": "Serve a KB over HTTP: linking, look-ups, reconciliation, and a page to try and correct links.",
    "space": "Build a semantic space, which `--context semantic-space` links with.",
    "train": "Train a model folder. An interrupted run resumes when it is started again.",
}
"""Each command's help."""
