"""The corpus file of format version 1."""

from alembic import op

revision = "0001"
down_revision = None

STATEMENTS = (
    # `row` is the import order. `origin` says where the mentions came from: see `corpus.records.Origin`.
    """CREATE TABLE documents (
        row INTEGER PRIMARY KEY, id TEXT NOT NULL, time REAL, origin INTEGER NOT NULL, author TEXT,
        lang TEXT, reply_to TEXT, retweet_of TEXT, thread TEXT, genre TEXT, text TEXT NOT NULL)""",
    "CREATE UNIQUE INDEX documents_id ON documents (id)",
    "CREATE INDEX documents_time ON documents (time)",
    "CREATE INDEX documents_reply_to ON documents (reply_to) WHERE reply_to IS NOT NULL",
    "CREATE INDEX documents_retweet_of ON documents (retweet_of) WHERE retweet_of IS NOT NULL",
    "CREATE INDEX documents_thread ON documents (thread) WHERE thread IS NOT NULL",
    # Holds no text, only the tokens of `corpus.tokens`, so spaces alone separate them. Authors are
    # indexed here too: they arrive in no order, which would rewrite most of a B-tree at every commit.
    """CREATE VIRTUAL TABLE search USING fts5 (
        tokens, content='', columnsize=0,
        tokenize="ascii tokenchars '!#$%&()*+,-./:;<=>?@[\\]^_`{|}~'")""",
    "INSERT INTO search (search, rank) VALUES ('hashsize', 67108864), ('automerge', 8)",
    """CREATE TABLE mentions (
        row INTEGER NOT NULL, start INTEGER NOT NULL, "end" INTEGER NOT NULL, type TEXT NOT NULL,
        chain TEXT, spelling TEXT NOT NULL, PRIMARY KEY (row, start, "end")) WITHOUT ROWID""",
    "CREATE INDEX mentions_spelling ON mentions (spelling, type)",
    # Ids only grow in these two, so a copy in memory can catch up by reading the newest rows.
    """CREATE TABLE spellings (
        id INTEGER PRIMARY KEY AUTOINCREMENT, spelling TEXT NOT NULL UNIQUE, mentions INTEGER NOT NULL)""",
    """CREATE TABLE terms (
        id INTEGER PRIMARY KEY AUTOINCREMENT, term TEXT NOT NULL UNIQUE, documents INTEGER NOT NULL,
        metaphone TEXT)""",
    "CREATE INDEX terms_metaphone ON terms (metaphone) WHERE metaphone IS NOT NULL",
    # Days since 1970 in UTC, each with bounds on its rows.
    """CREATE TABLE days (
        day INTEGER PRIMARY KEY, documents INTEGER NOT NULL, first_row INTEGER NOT NULL,
        last_row INTEGER NOT NULL)""",
    """CREATE TABLE totals (
        version INTEGER NOT NULL, documents INTEGER NOT NULL, mentions INTEGER NOT NULL,
        last_row INTEGER NOT NULL, needs_scrub INTEGER NOT NULL)""",
    "INSERT INTO totals VALUES (0, 0, 0, 0, 0)",
    "CREATE TABLE removed (id TEXT PRIMARY KEY) WITHOUT ROWID",
    # How far each unfinished import got.
    "CREATE TABLE bookmarks (source TEXT PRIMARY KEY, position INTEGER NOT NULL) WITHOUT ROWID",
)


def upgrade() -> None:
    for statement in STATEMENTS:
        op.get_bind().exec_driver_sql(statement)
