-- Every request, in blocks of one day. `block.rs` describes the data.
CREATE TABLE requests (
    id       INTEGER PRIMARY KEY,
    start    INTEGER NOT NULL,  -- of the day
    requests INTEGER NOT NULL,
    crawlers TEXT NOT NULL,  -- the names that its rows refer to, with a space between them
    checksum INTEGER NOT NULL,  -- here and in the next two tables, as `checksum.rs` says
    data     BLOB NOT NULL
);

-- Old days, summed up as `tally/old_days.rs` says, in blocks like those of `requests`. They are a cache:
-- deleting them only slows the next run.
CREATE TABLE sums (
    id       INTEGER PRIMARY KEY,
    start    INTEGER NOT NULL,  -- of the period
    until    INTEGER NOT NULL,
    blocks   INTEGER NOT NULL,  -- how many the period has
    crawlers TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    data     BLOB NOT NULL
);

-- What was asked for. subject: 'form' (url is a target as requested), 'post' (url is a path that
-- accepted a POST, with * for ids) or 'other' (any other request; url is empty).
CREATE TABLE forms (
    id      INTEGER PRIMARY KEY,
    subject TEXT NOT NULL,
    label   TEXT NOT NULL,  -- the site's name where the log has no host
    host    TEXT NOT NULL,
    scheme  TEXT NOT NULL,  -- 'http', 'https' or ''
    url     TEXT NOT NULL,
    last    INTEGER NOT NULL,  -- the start of the latest day that refers to it
    checksum INTEGER NOT NULL,
    UNIQUE (url, host, label, scheme, subject)
);

-- Referrers and Locations.
CREATE TABLE links (
    id   INTEGER PRIMARY KEY,
    url  TEXT NOT NULL UNIQUE,
    last INTEGER NOT NULL,
    checksum INTEGER NOT NULL
);

-- The requests added up, for queries by hand. Keyed by time first, so that a night appends.
CREATE TABLE hits (
    start  INTEGER NOT NULL,  -- of the day
    form   INTEGER NOT NULL,
    status INTEGER NOT NULL,
    hits   INTEGER NOT NULL,
    PRIMARY KEY (start, form, status)
) WITHOUT ROWID;

CREATE TABLE meta (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

-- How far each log has been read. A mark is an offset and a hash, 8 bytes each, big-endian.
CREATE TABLE logs (
    id         INTEGER PRIMARY KEY,
    path       TEXT NOT NULL,  -- where it was last seen; never used to recognise it
    site       TEXT NOT NULL,
    requests   INTEGER NOT NULL,
    first      INTEGER NOT NULL,
    last       INTEGER NOT NULL,
    lines      INTEGER NOT NULL,
    head_marks BLOB NOT NULL,
    body_marks BLOB NOT NULL,
    end_mark   BLOB NOT NULL,
    tail_mark  BLOB NOT NULL,
    directives BLOB NOT NULL,
    seal       INTEGER,
    counted_from INTEGER,  -- its requests before this time have been deleted
    opening    BLOB NOT NULL,  -- hashes of its first requests, without their clients
    last_line  INTEGER NOT NULL,  -- a quick hash of it; 0 if unknown
    targets    INTEGER NOT NULL,  -- how many different ones it has; 4 is "or more"
    digest     BLOB NOT NULL  -- hashes of all its requests; empty if unknown
);

-- Findings and damaged files that --new-only has printed, and when it last printed housekeeping.
CREATE TABLE told (
    id       TEXT PRIMARY KEY,
    severity INTEGER NOT NULL
) WITHOUT ROWID;
