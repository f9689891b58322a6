-- Compressed, ten million links take about 100 MB.
ATTACH ':memory:' AS crawl (COMPRESS);
USE crawl;

CREATE TYPE role AS ENUM ('navigation', 'suggestion', 'action');

-- Each string is stored once, so that a search reads the distinct strings and then only numbers.
CREATE TABLE urls (id INTEGER, value VARCHAR);
CREATE TABLE hrefs (id INTEGER, value VARCHAR);
CREATE TABLE texts (id INTEGER, value VARCHAR);
CREATE TABLE rules (id INTEGER, value VARCHAR);
CREATE TABLE slots (id INTEGER, value VARCHAR);

-- The crawl's links, numbered in its order. Confidence is in whole percent, rounded down.
-- An href that is the same as its target is null.
CREATE TABLE labelled_links (
    id BIGINT, source INTEGER, position INTEGER, target INTEGER, href INTEGER, text INTEGER,
    role role, rule INTEGER, slot INTEGER, confidence UTINYINT, nofollow BOOLEAN
);

CREATE TABLE link_corrections (id BIGINT, source INTEGER, role role);
CREATE TABLE slot_corrections (slot INTEGER, role role);

-- A link's own correction outranks its slot's, which outranks the labeller.
CREATE VIEW links AS
SELECT
    link.* EXCLUDE (role),
    link.role AS labelled,
    coalesce(own.role, whole.role, link.role) AS role,
    own.role IS NOT NULL AS corrected_link,
    whole.role IS NOT NULL AS corrected_slot
FROM labelled_links link
LEFT JOIN link_corrections own ON own.id = link.id
LEFT JOIN slot_corrections whole ON whole.slot = link.slot;

-- See url_pages in summaries.sql, which takes the place of this.
CREATE TABLE aliases (id INTEGER, spelled INTEGER, merged INTEGER, web BOOLEAN, internal BOOLEAN);
