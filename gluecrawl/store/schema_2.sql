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

-- A request is one flat object. Only a run that can still resume reads its requests again.
UPDATE visits SET task = json_patch(json_remove(task, '$.fetch'), json_extract(task, '$.fetch'))
WHERE run IN (SELECT number FROM runs WHERE state != 'finished');
