-- A spacy-primal knowledge base, in format 2. It is written once and never changed in place.
-- PRAGMA application_id marks the file as ours, and PRAGMA user_version is the format version.
-- A JSON column is NULL where it would be empty.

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
    basis        TEXT NOT NULL,  -- what decided the first rank: 'model', 'label', or evidence such as 'order'
    label_source TEXT,           -- the name of the file that gave the label
    digest       BLOB,           -- of the source's entry and all that ranked it; an update compares it
    UNIQUE (key, language)
);

-- A thing with an id, in one language. A draft has a row for each sense. Finishing it merges the rows that share an
-- id and a language, and adds the index entities_by_id on those two columns.
CREATE TABLE entities (
    entity      INTEGER PRIMARY KEY,  -- entry * 1000000 + rank of its first sense, so an entry's entities lie together
    id          TEXT NOT NULL,
    language    TEXT NOT NULL,
    shared      INTEGER NOT NULL,  -- the number of expressions under which it stands, if several; otherwise 0
    name        TEXT NOT NULL,
    description TEXT NOT NULL,
    details     TEXT,              -- a JSON object (see Details): title, aliases, IRI, types and broader entities
    other_names TEXT               -- a JSON array: the aliases, titles and expressions that details lacks
);

-- An entity under one expression.
CREATE TABLE senses (
    entry        INTEGER NOT NULL REFERENCES entries,
    rank         INTEGER NOT NULL,  -- from 1
    entity       INTEGER NOT NULL REFERENCES entities,
    differences  TEXT,              -- a JSON object: what the source says under this expression, where the entity differs,
                                    -- and case_sensitive and marked_only where they are true
    count        INTEGER,           -- mentions counted by the source
    spelling     TEXT,              -- where it differs from entries.expression
    by_alias     INTEGER NOT NULL,  -- 1 if the expression is only a title or alias of the entity
    score        REAL NOT NULL,     -- the probability of being primal; an entry's sum to 1
    prior        REAL NOT NULL,     -- the probability of being meant; an entry's sum to 1
    derived_from TEXT,              -- the id of the parent sense
    votes        TEXT,              -- a JSON object: each member's own score
    unadapted    REAL,              -- in an adapted entry, the prior as it was before
    PRIMARY KEY (entry, rank)
) WITHOUT ROWID;

-- The names, compiled for finding mentions: one row, a MARISA trie as marisa-trie saves it. It holds every entries.key;
-- each other form of a key (see name_forms.py), followed by U+001F and that key; and U+001E before each word of the
-- keys that are neither English nor Chinese.
CREATE TABLE matcher (trie BLOB NOT NULL, checksum INTEGER NOT NULL);  -- its CRC-32

-- The entries whose priors were estimated again from a corpus.
CREATE TABLE adapted (entry INTEGER PRIMARY KEY REFERENCES entries);

-- People's corrections, which an update keeps (see StoredMark). Those whose sense has gone wait here for its return.
CREATE TABLE marks (lang TEXT, expression TEXT NOT NULL, file_name TEXT NOT NULL, id TEXT, description TEXT NOT NULL);

-- What depends on a model's weights, such as the vectors of an entry's senses or what was learned from labelled
-- mentions. A reader uses only the kinds that it knows, and only where the fingerprint is that of its own weights.
CREATE TABLE learned_kinds (kind INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, fingerprint TEXT NOT NULL);
CREATE TABLE learned (
    kind  INTEGER NOT NULL REFERENCES learned_kinds,
    entry INTEGER NOT NULL,  -- 0 for what concerns the whole KB, such as its labelled mentions (see Learned)
    value BLOB NOT NULL,
    PRIMARY KEY (kind, entry)
);
