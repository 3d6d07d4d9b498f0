-- From version 1 to version 2.

-- The Scrapy project that the job was run in.
ALTER TABLE jobs ADD COLUMN project TEXT;

-- A run's rows or pages as they were extracted, where pipelines changed or dropped any. Then `items` has what they
-- left, and judging and healing read these.
CREATE TABLE extracted (
    id INTEGER PRIMARY KEY,
    visit INTEGER NOT NULL,
    page INTEGER NOT NULL,
    position INTEGER NOT NULL,
    detail INTEGER,
    data TEXT NOT NULL
);
ALTER TABLE runs ADD COLUMN extracted_count INTEGER;

-- Why a run is partial, and the causes that a person has accepted for the job: each cause's key, with its size.
ALTER TABLE runs ADD COLUMN causes TEXT NOT NULL DEFAULT '{}';
ALTER TABLE jobs ADD COLUMN accepted_causes TEXT NOT NULL DEFAULT '{}';

-- For a detail page whose heading does not name its row: [that heading, whether the name is elsewhere on the page].
ALTER TABLE visits ADD COLUMN shows TEXT;

-- A request is one flat object. Only a run that can still resume reads its requests again.
UPDATE visits SET task = json_patch(json_remove(task, '$.fetch'), json_extract(task, '$.fetch'))
WHERE run IN (SELECT number FROM runs WHERE state != 'finished');

-- The doubts of a run's mapping that nobody had answered, and those that a person has accepted for the job.
ALTER TABLE runs ADD COLUMN doubts TEXT NOT NULL DEFAULT '[]';
ALTER TABLE jobs ADD COLUMN accepted_doubts TEXT NOT NULL DEFAULT '[]';
-- The feeds on the command line of `scrapy crawl`, where the run waits to be accepted.
ALTER TABLE runs ADD COLUMN feeds TEXT NOT NULL DEFAULT '{}';

-- The --where expression that the words of the job's goal stand for.
ALTER TABLE jobs ADD COLUMN goal_filter TEXT;

-- The job sends notices, and none has had this run's changes yet.
ALTER TABLE runs ADD COLUMN untold INTEGER NOT NULL DEFAULT 0;

-- Why its delivery or its notice failed. It is for the local user's eyes.
ALTER TABLE runs ADD COLUMN send_error TEXT;

-- Only what is new. `seen` has a digest of the key of each row that a job has delivered, and outlasts pruned runs.
CREATE TABLE seen (
    job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    identity BLOB NOT NULL,
    PRIMARY KEY (job_id, identity)
) WITHOUT ROWID;
CREATE TABLE new_items (id INTEGER PRIMARY KEY);  -- the items that were not in it when their run ended
ALTER TABLE jobs ADD COLUMN seen_key TEXT NOT NULL DEFAULT '[]';
ALTER TABLE runs ADD COLUMN delivered INTEGER NOT NULL DEFAULT 1;
ALTER TABLE runs ADD COLUMN is_seen INTEGER NOT NULL DEFAULT 0;  -- its rows have been entered in `seen`
ALTER TABLE runs ADD COLUMN new_count INTEGER;

-- Who is signed in to the dashboard. With no key, it is the local user.
CREATE TABLE sign_ins (
    digest TEXT PRIMARY KEY,
    key_id TEXT REFERENCES keys (id) ON DELETE CASCADE,
    created_at TEXT NOT NULL
);
-- One row: where the dashboard was last served, and the link that signs in once, until it is used.
CREATE TABLE dashboard (address TEXT NOT NULL, link_digest TEXT, created_at TEXT NOT NULL);
-- The key that set the webhook. Revoking it stops the webhook.
ALTER TABLE webhooks ADD COLUMN key_id TEXT REFERENCES keys (id) ON DELETE SET NULL;

-- The child rows on a detail page, and the way to more of them.
ALTER TABLE visits ADD COLUMN children TEXT;

-- A run over sites with a config each reads every site in a part: a run whose state is 'part', and that has no verdict.
ALTER TABLE runs ADD COLUMN part_of INTEGER;
CREATE INDEX runs_by_whole ON runs (part_of) WHERE part_of IS NOT NULL;

-- A copy has later pages too, whose roles end in their numbers, and the config of a mapping that was refused (draft).
ALTER TABLE snapshots ADD COLUMN rendered INTEGER NOT NULL DEFAULT 0;
