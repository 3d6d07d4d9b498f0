-- Version 1. Times are ISO 8601 in UTC. Columns that hold structures hold JSON.
CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    named INTEGER NOT NULL,
    origin TEXT NOT NULL,
    identity TEXT NOT NULL,
    target TEXT NOT NULL,
    options TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'in_progress',
    error TEXT,
    config_version INTEGER,
    hints TEXT NOT NULL DEFAULT '[]',
    filters TEXT,
    file TEXT,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL
);
CREATE INDEX jobs_by_identity ON jobs (identity);

CREATE TABLE configs (
    job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    version INTEGER NOT NULL,
    config TEXT NOT NULL,
    reason TEXT NOT NULL,
    changes TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (job_id, version)
);

CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    state TEXT NOT NULL,
    queued INTEGER NOT NULL DEFAULT 0,
    cancelled INTEGER NOT NULL DEFAULT 0,
    options TEXT NOT NULL,
    shape TEXT NOT NULL,
    config_version INTEGER,
    columns TEXT NOT NULL DEFAULT '[]',
    verdict TEXT,
    stop_reason TEXT,
    error TEXT,
    notes TEXT NOT NULL DEFAULT '[]',
    item_count INTEGER NOT NULL DEFAULT 0,
    page_count INTEGER NOT NULL DEFAULT 0,
    detail_count INTEGER NOT NULL DEFAULT 0,
    lost_count INTEGER NOT NULL DEFAULT 0,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    progress TEXT,
    created_at TEXT NOT NULL,
    started_at TEXT,
    finished_at TEXT
);
CREATE INDEX runs_by_job ON runs (job_id, number);
CREATE INDEX runs_unfinished ON runs (state) WHERE state != 'finished';

-- In visits, readings and items, id is (run number << 32) + place in the run. So a run is one range of ids,
-- and any page of it is found at once.

-- The frontier, and what became of each request in it.
CREATE TABLE visits (
    id INTEGER PRIMARY KEY,
    run INTEGER GENERATED ALWAYS AS (id >> 32) VIRTUAL,
    key TEXT NOT NULL,
    role TEXT NOT NULL,
    task TEXT NOT NULL,
    parent INTEGER,
    state TEXT NOT NULL DEFAULT 'pending',  -- pending, read, gone (such as a 404), lost or skipped
    url TEXT,
    status INTEGER,
    error TEXT,
    next INTEGER,  -- the visit that holds the following listing page
    cells TEXT  -- what a detail page adds to its rows
);
CREATE UNIQUE INDEX visits_by_key ON visits (run, key);

-- What a run has already given, by address or content, so that nothing is given twice.
CREATE TABLE claims (run INTEGER, key TEXT, PRIMARY KEY (run, key)) WITHOUT ROWID;

-- What was read from pages with an ETag or Last-Modified, to use again when they answer 304.
CREATE TABLE readings (id INTEGER PRIMARY KEY, etag TEXT, modified TEXT, reading BLOB NOT NULL, item INTEGER);

-- The rows of a scrape or the pages of a crawl. They count as published once their run is ok.
CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    run INTEGER GENERATED ALWAYS AS (id >> 32) VIRTUAL,
    visit INTEGER NOT NULL,
    page INTEGER NOT NULL,
    position INTEGER NOT NULL,
    detail INTEGER,
    data TEXT NOT NULL
);

CREATE TABLE cache (key TEXT PRIMARY KEY, day TEXT NOT NULL, run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE);

CREATE TABLE keys (
    id TEXT PRIMARY KEY,  -- the key's first characters
    name TEXT NOT NULL,
    digest TEXT NOT NULL UNIQUE,
    created_at TEXT NOT NULL
);

CREATE TABLE webhooks (
    id TEXT PRIMARY KEY,
    url TEXT NOT NULL,
    events TEXT NOT NULL,
    enabled INTEGER NOT NULL DEFAULT 1,
    secret TEXT NOT NULL,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL
);

-- One event on its way to one webhook, and afterwards the log of it.
CREATE TABLE deliveries (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    webhook_id TEXT NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE,
    event TEXT NOT NULL,
    status TEXT NOT NULL,  -- undecided (a run.changed before its diff), pending, delivered or failed
    attempts INTEGER NOT NULL DEFAULT 0,
    due_at TEXT,
    attempted_at TEXT,
    finished_at TEXT,
    response_status INTEGER,
    error TEXT
);
CREATE INDEX deliveries_by_webhook ON deliveries (webhook_id, number);
CREATE INDEX deliveries_by_status ON deliveries (status, webhook_id, due_at);

-- Copies of a job's pages for the dashboard, and the styles, fonts and images that they use.
CREATE TABLE snapshots (
    job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    role TEXT NOT NULL,  -- listing, detail, or data (the JSON that stands for the listing)
    url TEXT NOT NULL,
    asked TEXT NOT NULL,  -- the address before any redirect
    text TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (job_id, role)
);
CREATE TABLE snapshot_files (
    job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    content_type TEXT NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (job_id, name)
);

CREATE TABLE schedules (
    id TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
    schedule TEXT NOT NULL,
    next_run_at TEXT,
    run_id TEXT,  -- the run that it queued last
    tries INTEGER NOT NULL DEFAULT 0,
    delayed TEXT  -- the last time that was reported as waiting for a busy job
);

-- The migrations that have been applied, as sqlite-utils keeps them.
CREATE TABLE IF NOT EXISTS "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
CREATE UNIQUE INDEX IF NOT EXISTS "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
