-- Written by `make schema` from cctk/store/tables.

CREATE TABLE api_keys (
    pk INTEGER NOT NULL,
    name TEXT NOT NULL,
    token_hash TEXT NOT NULL,
    per_minute INTEGER NOT NULL,
    created_at DOUBLE NOT NULL,
    CONSTRAINT pk_api_keys PRIMARY KEY (pk),
    CONSTRAINT uq_api_keys_name UNIQUE (name),
    CONSTRAINT uq_api_keys_token_hash UNIQUE (token_hash)
);

CREATE TABLE researchers (
    pk INTEGER NOT NULL,
    name TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    created_at DOUBLE NOT NULL,
    CONSTRAINT pk_researchers PRIMARY KEY (pk),
    CONSTRAINT uq_researchers_name UNIQUE (name)
);

CREATE TABLE sign_in_attempts (
    pk INTEGER NOT NULL,
    name_hash TEXT NOT NULL,
    address TEXT NOT NULL,
    created_at DOUBLE NOT NULL,
    CONSTRAINT pk_sign_in_attempts PRIMARY KEY (pk)
);

CREATE TABLE studies (
    pk INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    scheme JSON NOT NULL,
    origin TEXT NOT NULL,
    state TEXT NOT NULL,
    target INTEGER NOT NULL,
    language TEXT NOT NULL,
    settings JSON NOT NULL,
    visible BOOLEAN NOT NULL,
    created_at DOUBLE NOT NULL,
    CONSTRAINT ck_studies_state CHECK (state IN ('open', 'paused', 'closed')),
    CONSTRAINT ck_studies_target CHECK (target >= 1),
    CONSTRAINT uq_studies_name UNIQUE (name)
);

CREATE TABLE codes (
    study_pk INTEGER NOT NULL,
    code INTEGER NOT NULL,
    CONSTRAINT pk_codes PRIMARY KEY (study_pk, code),
    CONSTRAINT fk_codes_study_pk FOREIGN KEY(study_pk) REFERENCES studies (pk) ON DELETE CASCADE
);

CREATE TABLE documents (
    study_pk INTEGER NOT NULL,
    kind TEXT NOT NULL,
    version INTEGER NOT NULL,
    text TEXT NOT NULL,
    created_at DOUBLE NOT NULL,
    CONSTRAINT pk_documents PRIMARY KEY (study_pk, kind, version),
    CONSTRAINT ck_documents_kind CHECK (kind IN ('consent', 'guidelines')),
    CONSTRAINT fk_documents_study_pk FOREIGN KEY(study_pk) REFERENCES studies (pk) ON DELETE CASCADE
);

CREATE TABLE imports (
    pk INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    study_pk INTEGER NOT NULL,
    name TEXT NOT NULL,
    committed BOOLEAN NOT NULL,
    heartbeat_at DOUBLE,
    summary JSON NOT NULL,
    created_at DOUBLE NOT NULL,
    CONSTRAINT fk_imports_study_pk FOREIGN KEY(study_pk) REFERENCES studies (pk) ON DELETE CASCADE
);

CREATE INDEX ix_imports_study_pk ON imports (study_pk);

CREATE TABLE jobs (
    pk INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    study_pk INTEGER,
    kind TEXT NOT NULL,
    lane TEXT NOT NULL,
    arguments JSON NOT NULL,
    status TEXT NOT NULL,
    claim_token TEXT,
    heartbeat_at DOUBLE,
    attempts INTEGER NOT NULL,
    fraction DOUBLE NOT NULL,
    stage TEXT NOT NULL,
    result JSON,
    error TEXT,
    created_at DOUBLE NOT NULL,
    started_at DOUBLE,
    finished_at DOUBLE,
    CONSTRAINT ck_jobs_status CHECK (status IN ('queued', 'running', 'done', 'failed', 'cancelled')),
    CONSTRAINT fk_jobs_study_pk FOREIGN KEY(study_pk) REFERENCES studies (pk) ON DELETE CASCADE
);

CREATE INDEX ix_jobs_status_lane ON jobs (status, lane);

CREATE INDEX ix_jobs_study_pk ON jobs (study_pk);

CREATE TABLE llm_annotators (
    pk INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    study_pk INTEGER NOT NULL,
    name TEXT,
    source TEXT NOT NULL,
    server TEXT NOT NULL,
    model TEXT NOT NULL,
    prompt TEXT NOT NULL,
    settings JSON NOT NULL,
    created_at DOUBLE NOT NULL,
    CONSTRAINT uq_llm_annotators_study_pk_name UNIQUE (study_pk, name),
    CONSTRAINT ck_llm_annotators_source CHECK (source IN ('server', 'local', 'import')),
    CONSTRAINT fk_llm_annotators_study_pk FOREIGN KEY(study_pk) REFERENCES studies (pk) ON DELETE CASCADE
);

CREATE TABLE needs_bases (
    study_pk INTEGER NOT NULL,
    basis TEXT NOT NULL,
    CONSTRAINT pk_needs_bases PRIMARY KEY (study_pk),
    CONSTRAINT fk_needs_bases_study_pk FOREIGN KEY(study_pk) REFERENCES studies (pk) ON DELETE CASCADE
);

CREATE TABLE sessions (
    pk INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    researcher_pk INTEGER NOT NULL,
    token_hash TEXT NOT NULL,
    expires_at DOUBLE NOT NULL,
    created_at DOUBLE NOT NULL,
    CONSTRAINT fk_sessions_researcher_pk FOREIGN KEY(researcher_pk) REFERENCES researchers (pk) ON DELETE CASCADE,
    CONSTRAINT uq_sessions_token_hash UNIQUE (token_hash)
);

CREATE INDEX ix_sessions_researcher_pk ON sessions (researcher_pk);

CREATE TABLE annotators (
    pk INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    study_pk INTEGER NOT NULL,
    name TEXT NOT NULL,
    arm TEXT NOT NULL,
    source TEXT NOT NULL,
    excluded BOOLEAN NOT NULL,
    import_pk INTEGER,
    created_at DOUBLE NOT NULL,
    CONSTRAINT uq_annotators_study_pk_name UNIQUE (study_pk, name),
    CONSTRAINT uq_annotators_pk_arm UNIQUE (pk, arm),
    CONSTRAINT ck_annotators_arm CHECK (arm IN ('no_context', 'context')),
    CONSTRAINT ck_annotators_source CHECK (source IN ('browser', 'import', 'simulated')),
    CONSTRAINT fk_annotators_study_pk FOREIGN KEY(study_pk) REFERENCES studies (pk) ON DELETE CASCADE,
    CONSTRAINT fk_annotators_import_pk FOREIGN KEY(import_pk) REFERENCES imports (pk) ON DELETE CASCADE
);

CREATE TABLE comments (
    pk INTEGER NOT NULL,
    study_pk INTEGER NOT NULL,
    comment_id TEXT NOT NULL,
    text TEXT NOT NULL,
    title TEXT NOT NULL,
    parent_pk INTEGER,
    is_target BOOLEAN NOT NULL,
    extra JSON,
    import_pk INTEGER,
    CONSTRAINT pk_comments PRIMARY KEY (pk),
    CONSTRAINT uq_comments_study_pk_comment_id UNIQUE (study_pk, comment_id),
    CONSTRAINT fk_comments_study_pk FOREIGN KEY(study_pk) REFERENCES studies (pk) ON DELETE CASCADE,
    CONSTRAINT fk_comments_parent_pk FOREIGN KEY(parent_pk) REFERENCES comments (pk) DEFERRABLE INITIALLY DEFERRED,
    CONSTRAINT fk_comments_import_pk FOREIGN KEY(import_pk) REFERENCES imports (pk) ON DELETE CASCADE
);

CREATE INDEX ix_comments_parent_pk ON comments (parent_pk);

CREATE TABLE runs (
    pk INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    study_pk INTEGER NOT NULL,
    job_pk INTEGER,
    "key" TEXT NOT NULL,
    config JSON NOT NULL,
    requested_device TEXT NOT NULL,
    judged_on TEXT NOT NULL,
    data_fingerprint TEXT NOT NULL,
    splits_fingerprint TEXT NOT NULL,
    left_out INTEGER NOT NULL,
    curves JSON NOT NULL,
    created_at DOUBLE NOT NULL,
    finished_at DOUBLE,
    snapshot BLOB NOT NULL,
    CONSTRAINT ck_runs_judged_on CHECK (judged_on IN ('no_context', 'context')),
    CONSTRAINT fk_runs_study_pk FOREIGN KEY(study_pk) REFERENCES studies (pk) ON DELETE CASCADE,
    CONSTRAINT fk_runs_job_pk FOREIGN KEY(job_pk) REFERENCES jobs (pk) ON DELETE SET NULL
);

CREATE INDEX ix_runs_job_pk ON runs (job_pk);

CREATE INDEX ix_runs_study_pk ON runs (study_pk);

CREATE TABLE annotator_attributes (
    annotator_pk INTEGER NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    import_pk INTEGER,
    CONSTRAINT pk_annotator_attributes PRIMARY KEY (annotator_pk, name),
    CONSTRAINT fk_annotator_attributes_annotator_pk FOREIGN KEY(annotator_pk) REFERENCES annotators (pk) ON DELETE CASCADE,
    CONSTRAINT fk_annotator_attributes_import_pk FOREIGN KEY(import_pk) REFERENCES imports (pk) ON DELETE CASCADE
);

CREATE TABLE audits (
    run_pk INTEGER NOT NULL,
    fold INTEGER NOT NULL,
    suite TEXT NOT NULL,
    cases JSON NOT NULL,
    created_at DOUBLE NOT NULL,
    CONSTRAINT pk_audits PRIMARY KEY (run_pk, fold, suite),
    CONSTRAINT fk_audits_run_pk FOREIGN KEY(run_pk) REFERENCES runs (pk) ON DELETE CASCADE
);

CREATE TABLE browsers (
    token_hash TEXT NOT NULL,
    annotator_pk INTEGER NOT NULL,
    created_at DOUBLE NOT NULL,
    CONSTRAINT pk_browsers PRIMARY KEY (token_hash, annotator_pk),
    CONSTRAINT fk_browsers_annotator_pk FOREIGN KEY(annotator_pk) REFERENCES annotators (pk) ON DELETE CASCADE
);

CREATE INDEX ix_browsers_annotator_pk ON browsers (annotator_pk);

CREATE TABLE checks (
    comment_pk INTEGER NOT NULL,
    arm TEXT NOT NULL,
    study_pk INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    right_codes JSON NOT NULL,
    explanation TEXT NOT NULL,
    half INTEGER DEFAULT '0' NOT NULL,
    CONSTRAINT pk_checks PRIMARY KEY (comment_pk, arm),
    CONSTRAINT ck_checks_arm CHECK (arm IN ('no_context', 'context')),
    CONSTRAINT ck_checks_purpose CHECK (purpose IN ('gold', 'qualification')),
    CONSTRAINT fk_checks_comment_pk FOREIGN KEY(comment_pk) REFERENCES comments (pk) ON DELETE CASCADE,
    CONSTRAINT fk_checks_study_pk FOREIGN KEY(study_pk) REFERENCES studies (pk) ON DELETE CASCADE
);

CREATE INDEX ix_checks_study_pk ON checks (study_pk);

CREATE TABLE comment_additions (
    import_pk INTEGER NOT NULL,
    comment_pk INTEGER NOT NULL,
    parts JSON NOT NULL,
    extra_columns JSON NOT NULL,
    CONSTRAINT pk_comment_additions PRIMARY KEY (import_pk, comment_pk),
    CONSTRAINT fk_comment_additions_import_pk FOREIGN KEY(import_pk) REFERENCES imports (pk) ON DELETE CASCADE,
    CONSTRAINT fk_comment_additions_comment_pk FOREIGN KEY(comment_pk) REFERENCES comments (pk) ON DELETE CASCADE
);

CREATE INDEX ix_comment_additions_comment_pk ON comment_additions (comment_pk);

CREATE TABLE consents (
    annotator_pk INTEGER NOT NULL,
    consent_version INTEGER NOT NULL,
    guidelines_version INTEGER NOT NULL,
    created_at DOUBLE NOT NULL,
    CONSTRAINT pk_consents PRIMARY KEY (annotator_pk, consent_version, guidelines_version),
    CONSTRAINT fk_consents_annotator_pk FOREIGN KEY(annotator_pk) REFERENCES annotators (pk) ON DELETE CASCADE
);

CREATE TABLE enrolments (
    annotator_pk INTEGER NOT NULL,
    prolific_pid TEXT,
    prolific_study_id TEXT,
    prolific_session_id TEXT,
    qualified BOOLEAN,
    outcome TEXT,
    last_number INTEGER NOT NULL,
    rated_at_outcome INTEGER,
    arm_was_drawn BOOLEAN,
    blocks TEXT,
    holds_until DOUBLE,
    first_size INTEGER,
    second_size INTEGER,
    half INTEGER,
    second_arm TEXT,
    CONSTRAINT pk_enrolments PRIMARY KEY (annotator_pk),
    CONSTRAINT ck_enrolments_blocks CHECK (blocks IN ('under_way', 'left', 'done')),
    CONSTRAINT ck_enrolments_second_arm CHECK (second_arm IN ('no_context', 'context')),
    CONSTRAINT ck_enrolments_outcome CHECK (outcome IN ('finished', 'screened_out', 'no_work', 'stopped', 'waiting', 'interrupted', 'no_consent')),
    CONSTRAINT fk_enrolments_annotator_pk FOREIGN KEY(annotator_pk) REFERENCES annotators (pk) ON DELETE CASCADE
);

CREATE INDEX ix_enrolments_prolific_pid ON enrolments (prolific_pid);

CREATE TABLE folds (
    run_pk INTEGER NOT NULL,
    fold INTEGER NOT NULL,
    trained_on INTEGER NOT NULL,
    seconds DOUBLE NOT NULL,
    device TEXT NOT NULL,
    hardware TEXT NOT NULL,
    versions JSON NOT NULL,
    predictions BLOB NOT NULL,
    CONSTRAINT pk_folds PRIMARY KEY (run_pk, fold),
    CONSTRAINT fk_folds_run_pk FOREIGN KEY(run_pk) REFERENCES runs (pk) ON DELETE CASCADE
);

CREATE TABLE given_labels (
    comment_pk INTEGER NOT NULL,
    arm TEXT NOT NULL,
    source TEXT NOT NULL,
    label INTEGER NOT NULL,
    level INTEGER,
    features JSON,
    import_pk INTEGER,
    created_at DOUBLE NOT NULL,
    CONSTRAINT pk_given_labels PRIMARY KEY (comment_pk, arm, source),
    CONSTRAINT ck_given_labels_arm CHECK (arm IN ('no_context', 'context')),
    CONSTRAINT ck_given_labels_source CHECK (source IN ('import', 'adjudication')),
    CONSTRAINT ck_given_labels_label CHECK (label IN (0, 1)),
    CONSTRAINT fk_given_labels_comment_pk FOREIGN KEY(comment_pk) REFERENCES comments (pk) ON DELETE CASCADE,
    CONSTRAINT fk_given_labels_import_pk FOREIGN KEY(import_pk) REFERENCES imports (pk) ON DELETE CASCADE
);

CREATE TABLE imported_scores (
    comment_pk INTEGER NOT NULL,
    name TEXT NOT NULL,
    value DOUBLE NOT NULL,
    import_pk INTEGER,
    CONSTRAINT pk_imported_scores PRIMARY KEY (comment_pk, name),
    CONSTRAINT fk_imported_scores_comment_pk FOREIGN KEY(comment_pk) REFERENCES comments (pk) ON DELETE CASCADE,
    CONSTRAINT fk_imported_scores_import_pk FOREIGN KEY(import_pk) REFERENCES imports (pk) ON DELETE CASCADE
);

CREATE TABLE invites (
    pk INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    study_pk INTEGER NOT NULL,
    token_hash TEXT NOT NULL,
    is_open BOOLEAN NOT NULL,
    annotator_pk INTEGER,
    arm TEXT,
    revoked BOOLEAN NOT NULL,
    created_at DOUBLE NOT NULL,
    CONSTRAINT ck_invites_arm CHECK (arm IN ('no_context', 'context')),
    CONSTRAINT fk_invites_study_pk FOREIGN KEY(study_pk) REFERENCES studies (pk) ON DELETE CASCADE,
    CONSTRAINT uq_invites_token_hash UNIQUE (token_hash),
    CONSTRAINT fk_invites_annotator_pk FOREIGN KEY(annotator_pk) REFERENCES annotators (pk) ON DELETE CASCADE
);

CREATE INDEX ix_invites_annotator_pk ON invites (annotator_pk);

CREATE INDEX ix_invites_study_pk ON invites (study_pk);

CREATE TABLE leases (
    annotator_pk INTEGER NOT NULL,
    number INTEGER NOT NULL,
    comment_pk INTEGER NOT NULL,
    arm TEXT NOT NULL,
    purpose TEXT NOT NULL,
    state TEXT NOT NULL,
    expires_at DOUBLE NOT NULL,
    revision INTEGER NOT NULL,
    skip_note TEXT,
    answered_at DOUBLE,
    text_hash BIGINT NOT NULL,
    parent_hash BIGINT,
    CONSTRAINT pk_leases PRIMARY KEY (annotator_pk, number),
    CONSTRAINT ck_leases_arm CHECK (arm IN ('no_context', 'context')),
    CONSTRAINT ck_leases_purpose CHECK (purpose IN ('study', 'gold', 'qualification')),
    CONSTRAINT ck_leases_state CHECK (state IN ('unanswered', 'rated', 'skipped')),
    CONSTRAINT fk_leases_annotator_pk FOREIGN KEY(annotator_pk) REFERENCES annotators (pk) ON DELETE CASCADE,
    CONSTRAINT fk_leases_comment_pk FOREIGN KEY(comment_pk) REFERENCES comments (pk) ON DELETE CASCADE
);

CREATE UNIQUE INDEX ix_leases_annotator_pk_comment_pk ON leases (annotator_pk, comment_pk);

CREATE INDEX ix_leases_annotator_pk_expires_at ON leases (annotator_pk, expires_at);

CREATE INDEX ix_leases_annotator_pk_parent_hash ON leases (annotator_pk, parent_hash);

CREATE INDEX ix_leases_annotator_pk_state_purpose ON leases (annotator_pk, state, purpose);

CREATE INDEX ix_leases_annotator_pk_text_hash ON leases (annotator_pk, text_hash);

CREATE INDEX ix_leases_comment_pk_arm_expires_at ON leases (comment_pk, arm, expires_at);

CREATE TABLE llm_answers (
    llm_pk INTEGER NOT NULL,
    comment_pk INTEGER NOT NULL,
    arm TEXT NOT NULL,
    study_pk INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    code INTEGER,
    probabilities JSON,
    reply TEXT NOT NULL,
    version TEXT NOT NULL,
    shown TEXT NOT NULL,
    created_at DOUBLE NOT NULL,
    CONSTRAINT pk_llm_answers PRIMARY KEY (llm_pk, comment_pk, arm),
    CONSTRAINT fk_llm_answers_study_pk_code FOREIGN KEY(study_pk, code) REFERENCES codes (study_pk, code) ON DELETE CASCADE,
    CONSTRAINT ck_llm_answers_arm CHECK (arm IN ('no_context', 'context')),
    CONSTRAINT ck_llm_answers_outcome CHECK (outcome IN ('rated', 'refused', 'unreadable', 'too_long')),
    CONSTRAINT ck_llm_answers_code CHECK ((outcome = 'rated') = (code IS NOT NULL)),
    CONSTRAINT fk_llm_answers_llm_pk FOREIGN KEY(llm_pk) REFERENCES llm_annotators (pk) ON DELETE CASCADE,
    CONSTRAINT fk_llm_answers_comment_pk FOREIGN KEY(comment_pk) REFERENCES comments (pk) ON DELETE CASCADE
);

CREATE INDEX ix_llm_answers_comment_pk ON llm_answers (comment_pk);

CREATE INDEX ix_llm_answers_study_pk ON llm_answers (study_pk);

CREATE TABLE needs (
    comment_pk INTEGER NOT NULL,
    arm TEXT NOT NULL,
    study_pk INTEGER NOT NULL,
    turn BIGINT NOT NULL,
    missing INTEGER NOT NULL,
    half INTEGER DEFAULT '0' NOT NULL,
    CONSTRAINT pk_needs PRIMARY KEY (comment_pk, arm),
    CONSTRAINT fk_needs_comment_pk FOREIGN KEY(comment_pk) REFERENCES comments (pk) ON DELETE CASCADE
);

CREATE INDEX ix_needs_study_pk ON needs (study_pk);

CREATE INDEX ix_needs_study_pk_arm_turn ON needs (study_pk, arm, turn) WHERE missing > 0;

CREATE TABLE publications (
    slot INTEGER NOT NULL,
    run_pk INTEGER NOT NULL,
    fold INTEGER NOT NULL,
    languages JSON NOT NULL,
    CONSTRAINT pk_publications PRIMARY KEY (slot),
    CONSTRAINT ck_publications_only_one CHECK (slot = 1),
    CONSTRAINT fk_publications_run_pk FOREIGN KEY(run_pk) REFERENCES runs (pk) ON DELETE CASCADE
);

CREATE TABLE ratings (
    pk INTEGER NOT NULL,
    study_pk INTEGER NOT NULL,
    comment_pk INTEGER NOT NULL,
    arm TEXT NOT NULL,
    annotator_pk INTEGER,
    position INTEGER,
    code INTEGER NOT NULL,
    features JSON,
    purpose TEXT NOT NULL,
    source TEXT NOT NULL,
    seconds DOUBLE,
    note TEXT,
    import_pk INTEGER,
    created_at DOUBLE NOT NULL,
    CONSTRAINT pk_ratings PRIMARY KEY (pk),
    CONSTRAINT fk_ratings_study_pk_code FOREIGN KEY(study_pk, code) REFERENCES codes (study_pk, code) ON DELETE CASCADE,
    CONSTRAINT ck_ratings_annotator_or_position CHECK ((annotator_pk IS NULL) <> (position IS NULL)),
    CONSTRAINT ck_ratings_arm CHECK (arm IN ('no_context', 'context')),
    CONSTRAINT ck_ratings_purpose CHECK (purpose = 'study' OR purpose IN ('gold', 'qualification')),
    CONSTRAINT ck_ratings_source CHECK (source = 'import' OR source IN ('browser', 'simulated')),
    CONSTRAINT fk_ratings_comment_pk FOREIGN KEY(comment_pk) REFERENCES comments (pk) ON DELETE CASCADE,
    CONSTRAINT fk_ratings_annotator_pk FOREIGN KEY(annotator_pk) REFERENCES annotators (pk) ON DELETE CASCADE,
    CONSTRAINT fk_ratings_import_pk FOREIGN KEY(import_pk) REFERENCES imports (pk) ON DELETE CASCADE
);

CREATE UNIQUE INDEX ix_ratings_annotator_pk_comment_pk_arm ON ratings (annotator_pk, comment_pk, arm);

CREATE UNIQUE INDEX ix_ratings_comment_pk_arm_position ON ratings (comment_pk, arm, position);

CREATE INDEX ix_ratings_study_pk ON ratings (study_pk);

CREATE TABLE replaced_ratings (
    pk INTEGER NOT NULL,
    comment_pk INTEGER NOT NULL,
    annotator_pk INTEGER NOT NULL,
    code INTEGER NOT NULL,
    features JSON,
    seconds DOUBLE,
    note TEXT,
    rated_at DOUBLE NOT NULL,
    created_at DOUBLE NOT NULL,
    CONSTRAINT pk_replaced_ratings PRIMARY KEY (pk),
    CONSTRAINT fk_replaced_ratings_comment_pk FOREIGN KEY(comment_pk) REFERENCES comments (pk) ON DELETE CASCADE,
    CONSTRAINT fk_replaced_ratings_annotator_pk FOREIGN KEY(annotator_pk) REFERENCES annotators (pk) ON DELETE CASCADE
);

CREATE INDEX ix_replaced_ratings_annotator_pk ON replaced_ratings (annotator_pk);

CREATE INDEX ix_replaced_ratings_comment_pk ON replaced_ratings (comment_pk);

CREATE TABLE switch_tags (
    comment_pk INTEGER NOT NULL,
    tag TEXT NOT NULL,
    created_at DOUBLE NOT NULL,
    CONSTRAINT pk_switch_tags PRIMARY KEY (comment_pk, tag),
    CONSTRAINT fk_switch_tags_comment_pk FOREIGN KEY(comment_pk) REFERENCES comments (pk) ON DELETE CASCADE
);
