CREATE TYPE mood AS ENUM ('sad', 'ok', 'Glad');
CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE TABLE accounts (account int, tier text, company text, since date, score float8);
CREATE TABLE orders (
    id bigint, account int, qty smallint, price float8, total numeric(10, 2), paid bool, city text COLLATE caseless,
    "Say it's" varchar(40), mood mood, day date, at timestamp, zoned timestamptz, extra jsonb, note text
);
-- These cover short select lists, and give the rows in another order.
CREATE INDEX ON orders (qty DESC, id DESC);
CREATE INDEX ON accounts (tier DESC, account DESC);
CREATE SCHEMA sales;
CREATE VIEW sales.latest AS SELECT * FROM orders LIMIT 20;
ALTER DATABASE postgres SET enable_seqscan = off;
ALTER DATABASE postgres SET timezone = 'Europe/Berlin';
