-- One dialect serves SQLite and PostgreSQL. Times are microseconds since 1970.

CREATE TABLE mail (
    id          TEXT PRIMARY KEY,
    queue_id    TEXT NOT NULL,
    taken_at    BIGINT NOT NULL,
    -- Addresses are bytes, since they must go back out exactly as they came.
    sender      BYTEA NOT NULL,
    recipients  BYTEA NOT NULL, -- one a line
    login       TEXT NOT NULL,
    subject     TEXT NOT NULL,
    size        BIGINT NOT NULL,
    rule        TEXT NOT NULL,
    category    TEXT NOT NULL,
    scores      TEXT NOT NULL, -- JSON, as in history
    search      TEXT NOT NULL,
    notice_due  INTEGER NOT NULL,
    state       TEXT NOT NULL DEFAULT 'waiting',
    claim       TEXT NOT NULL DEFAULT '',
    claim_until BIGINT NOT NULL DEFAULT 0,
    decided_at  BIGINT NOT NULL DEFAULT 0,
    decided_by  TEXT NOT NULL DEFAULT '',
    note        TEXT NOT NULL DEFAULT '',
    upheld      TEXT NOT NULL DEFAULT '{}' -- JSON: by category, whether the finding was right
);
CREATE INDEX mail_by_age ON mail (state, taken_at);
CREATE INDEX mail_by_decision ON mail (decided_at);
CREATE INDEX mail_to_notify ON mail (taken_at) WHERE notice_due = 1;

-- Kept apart, so that listing and deciding never move the messages themselves.
CREATE TABLE contents (
    id     TEXT PRIMARY KEY REFERENCES mail ON DELETE CASCADE,
    result BYTEA NOT NULL, -- JSON, as from filterd scan
    raw    BYTEA NOT NULL
);

-- The passages that a reviewer redacted.
CREATE TABLE redactions (
    id       TEXT PRIMARY KEY REFERENCES mail ON DELETE CASCADE,
    passages BYTEA NOT NULL -- JSON
);

CREATE TABLE passes (
    digest     TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL,
    seen       INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE history (
    at       BIGINT NOT NULL,
    id       TEXT NOT NULL,
    service  TEXT NOT NULL,
    queue_id TEXT NOT NULL,
    host     TEXT NOT NULL,
    client   TEXT NOT NULL,
    action   TEXT NOT NULL,
    monitored TEXT NOT NULL,
    rule     TEXT NOT NULL,
    category TEXT NOT NULL,
    remark   TEXT NOT NULL,
    scores   TEXT NOT NULL -- JSON
);
CREATE INDEX history_by_time ON history (at);
CREATE INDEX history_stopped ON history (at) WHERE action NOT IN ('accept', 'allow') OR monitored <> '';
-- Ids are random. Led by the minute, a batch of them falls on a few pages of the
-- index however large it has grown. A search looks in each minute in turn.
CREATE INDEX history_by_id ON history ((at / 60000000), id);
CREATE INDEX history_by_queue_id ON history ((at / 60000000), queue_id) WHERE queue_id <> '';

CREATE TABLE audit (
    at      BIGINT NOT NULL,
    who     TEXT NOT NULL,
    client  TEXT NOT NULL,
    action  TEXT NOT NULL,
    mail_id TEXT NOT NULL,
    detail  TEXT NOT NULL
);
CREATE INDEX audit_by_time ON audit (at);
CREATE INDEX audit_by_mail ON audit (mail_id, at);

CREATE TABLE sessions (
    digest     TEXT PRIMARY KEY,
    who        TEXT NOT NULL,
    credential TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
