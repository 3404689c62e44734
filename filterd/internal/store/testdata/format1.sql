CREATE TABLE public.audit (
    at bigint NOT NULL,
    who text NOT NULL,
    client text NOT NULL,
    action text NOT NULL,
    mail_id text NOT NULL,
    detail text NOT NULL
);
CREATE TABLE public.contents (
    id text NOT NULL,
    result bytea NOT NULL,
    raw bytea NOT NULL
);
CREATE TABLE public.history (
    at bigint NOT NULL,
    id text NOT NULL,
    service text NOT NULL,
    queue_id text NOT NULL,
    host text NOT NULL,
    client text NOT NULL,
    action text NOT NULL,
    monitored text NOT NULL,
    rule text NOT NULL,
    category text NOT NULL,
    remark text NOT NULL,
    scores text NOT NULL
);
CREATE TABLE public.mail (
    id text NOT NULL,
    queue_id text NOT NULL,
    taken_at bigint NOT NULL,
    sender bytea NOT NULL,
    recipients bytea NOT NULL,
    login text NOT NULL,
    subject text NOT NULL,
    size bigint NOT NULL,
    rule text NOT NULL,
    category text NOT NULL,
    scores text NOT NULL,
    search text NOT NULL,
    notice_due integer NOT NULL,
    state text DEFAULT 'waiting'::text NOT NULL,
    claim text DEFAULT ''::text NOT NULL,
    claim_until bigint DEFAULT 0 NOT NULL,
    decided_at bigint DEFAULT 0 NOT NULL,
    decided_by text DEFAULT ''::text NOT NULL,
    note text DEFAULT ''::text NOT NULL,
    upheld text DEFAULT '{}'::text NOT NULL
);
CREATE TABLE public.migrations (
    version integer NOT NULL
);
CREATE TABLE public.passes (
    digest text NOT NULL,
    expires_at bigint NOT NULL,
    seen integer DEFAULT 0 NOT NULL
);
CREATE TABLE public.redactions (
    id text NOT NULL,
    passages bytea NOT NULL
);
CREATE TABLE public.sessions (
    digest text NOT NULL,
    who text NOT NULL,
    credential text NOT NULL,
    expires_at bigint NOT NULL
);
INSERT INTO public.audit VALUES (1798241677713032, 'duty', '', 'redacted', 'bbbbbbbbbbbb', '');
INSERT INTO public.contents VALUES ('aaaaaaaaaaaa', '\x7b2276657264696374223a22666c6167676564222c2263617465676f72696573223a7b2270726f6a6563742d78223a7b2276657264696374223a22666c6167676564222c2273636f7265223a302e39352c227374616765223a226865617679222c226c696768745f73636f7265223a302e352c226d6f64656c223a227631222c227370616e73223a5b7b2270617274223a22626f6479222c227374617274223a302c22656e64223a31332c2274657874223a2276696f6c65742077616c727573227d5d7d7d2c22756e7363616e6e61626c65223a6e756c6c7d', '\x5375626a6563743a20547565736461790d0a0d0a76696f6c65742077616c7275730d0a');
INSERT INTO public.contents VALUES ('bbbbbbbbbbbb', '\x7b2276657264696374223a22666c6167676564222c2263617465676f72696573223a7b2270726f6a6563742d78223a7b2276657264696374223a22666c6167676564222c2273636f7265223a302e39352c227374616765223a226865617679222c226c696768745f73636f7265223a302e352c226d6f64656c223a227631222c227370616e73223a5b7b2270617274223a22626f6479222c227374617274223a302c22656e64223a31332c2274657874223a2276696f6c65742077616c727573227d5d7d7d2c22756e7363616e6e61626c65223a6e756c6c7d', '\x5375626a6563743a20547565736461790d0a0d0a76696f6c65742077616c7275730d0a');
INSERT INTO public.history VALUES (1772528400000000, 'bbbbbbbbbbbb', 'mail', 'Qbbbbbbbbbbbb', '', '', 'review', '', 'leak', 'project-x', '', '{"project-x":{"v":"flagged","s":0.95,"l":0.5,"t":"heavy","m":"v1"}}');
INSERT INTO public.mail VALUES ('aaaaaaaaaaaa', 'Qaaaaaaaaaaaa', 1772528400000000, '\x707265737340696e736964652e6578616d706c65', '\x6465736b406f7574736964652e6578616d706c65', '', 'Tuesday', 35, 'leak', 'project-x', '{"project-x":{"v":"flagged","s":0.95,"l":0.5,"t":"heavy","m":"v1"}}', 'aaaaaaaaaaaa
qaaaaaaaaaaaa
press@inside.example
desk@outside.example
tuesday
leak
project-x', 1, 'waiting', '', 0, 0, '', '', '{}');
INSERT INTO public.mail VALUES ('bbbbbbbbbbbb', 'Qbbbbbbbbbbbb', 1772528400000000, '\x707265737340696e736964652e6578616d706c65', '\x6465736b406f7574736964652e6578616d706c65', '', 'Tuesday', 35, 'leak', 'project-x', '{"project-x":{"v":"flagged","s":0.95,"l":0.5,"t":"heavy","m":"v1"}}', 'bbbbbbbbbbbb
qbbbbbbbbbbbb
press@inside.example
desk@outside.example
tuesday
leak
project-x', 0, 'redacted', '', 0, 1798241677711952, 'duty', '', '{"project-x":true}');
INSERT INTO public.migrations VALUES (1);
INSERT INTO public.redactions VALUES ('bbbbbbbbbbbb', '\x5b7b2263617465676f7279223a2270726f6a6563742d78222c2270617274223a22626f6479222c227374617274223a302c22656e64223a31332c2274657874223a2276696f6c65742077616c727573227d5d');
ALTER TABLE ONLY public.contents
    ADD CONSTRAINT contents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.mail
    ADD CONSTRAINT mail_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.passes
    ADD CONSTRAINT passes_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.redactions
    ADD CONSTRAINT redactions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (digest);
CREATE INDEX audit_by_mail ON public.audit USING btree (mail_id, at);
CREATE INDEX audit_by_time ON public.audit USING btree (at);
CREATE INDEX history_by_id ON public.history USING btree (((at / 60000000)), id);
CREATE INDEX history_by_queue_id ON public.history USING btree (((at / 60000000)), queue_id) WHERE (queue_id <> ''::text);
CREATE INDEX history_stopped ON public.history USING btree (at) WHERE ((action <> ALL (ARRAY['accept'::text, 'allow'::text])) OR (monitored <> ''::text));
CREATE INDEX history_by_time ON public.history USING btree (at);
CREATE INDEX mail_by_age ON public.mail USING btree (state, taken_at);
CREATE INDEX mail_by_decision ON public.mail USING btree (decided_at);
CREATE INDEX mail_to_notify ON public.mail USING btree (taken_at) WHERE (notice_due = 1);
ALTER TABLE ONLY public.contents
    ADD CONSTRAINT contents_id_fkey FOREIGN KEY (id) REFERENCES public.mail(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.redactions
    ADD CONSTRAINT redactions_id_fkey FOREIGN KEY (id) REFERENCES public.mail(id) ON DELETE CASCADE;
