-- A spacy-primal knowledge base. It is written once and never changed in place.
-- PRAGMA application_id marks the file as ours, and PRAGMA user_version is the format version.

-- What made the KB: one row, a JSON object (see KbInfo).
CREATE TABLE info (json TEXT NOT NULL);

-- The senses under one folded expression in one language.
CREATE TABLE entries (
    entry        INTEGER PRIMARY KEY,
    key          TEXT NOT NULL,  -- the expression with case, width and Chinese script folded
    language     TEXT NOT NULL,  -- the first subtag of lang; '' where there is none
    expression   TEXT NOT NULL,  -- as the source spells it
    lang         TEXT,           -- a BCP 47 tag
    has_primal   REAL NOT NULL,  -- the probability that there is a primal meaning at all
    basis        TEXT NOT NULL,  -- what decided the first rank: 'model', 'order', 'title' or 'label'
    label_source TEXT,           -- the name of the file that gave the label
    digest       BLOB,           -- of the source's entry and all that ranked it; `build --update` compares it
    UNIQUE (key, language)
);

-- An entity under one expression. Each row is whole, so that a lookup reads one range of one table.
CREATE TABLE senses (
    entry        INTEGER NOT NULL REFERENCES entries,
    rank         INTEGER NOT NULL,  -- from 1
    id           TEXT NOT NULL,     -- the entity; it may stand under many entries
    description  TEXT NOT NULL,
    title        TEXT,
    aliases      TEXT,              -- a JSON array
    iri          TEXT,
    count        INTEGER,           -- mentions counted by the source
    spelling     TEXT,              -- where it differs from entries.expression
    by_alias     INTEGER NOT NULL,  -- 1 if the expression is only a title or alias of the entity
    score        REAL NOT NULL,     -- the probability of being primal; an entry's sum to 1
    prior        REAL NOT NULL,     -- the probability of being meant; an entry's sum to 1
    derived_from TEXT,              -- the id of the parent sense
    votes        TEXT,              -- a JSON object: each member's own score
    unadapted    REAL,              -- in an adapted entry, the prior as it was before
    PRIMARY KEY (entry, rank)
);

-- Every entries.key, compiled for finding mentions: one row, a MARISA trie as marisa-trie saves it.
CREATE TABLE matcher (trie BLOB NOT NULL);

-- The entries whose priors were estimated again from a corpus (`primal build --adapt`).
CREATE TABLE adapted (entry INTEGER PRIMARY KEY REFERENCES entries);
