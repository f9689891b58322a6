-- What no correction changes is worked out once, when the crawl has been read.

CREATE TABLE slot_sizes AS
SELECT
    slot,
    count(*) AS links,
    count(DISTINCT source) AS pages,
    sum(100 - confidence) / 100 AS expected_errors,
    mode(rule) AS commonest_rule,
    concat(
        min(id, 3) FILTER (role = 'navigation'),
        min(id, 3) FILTER (role = 'suggestion'),
        min(id, 3) FILTER (role = 'action'),
        [max(id)]
    ) AS examples
FROM labelled_links WHERE slot IS NOT NULL GROUP BY slot;

CREATE TABLE rule_sizes AS
SELECT rule, role, count(*) AS links FROM labelled_links GROUP BY ALL;

-- For each URL:
--   merged    its name in a graph, once spellings, redirects and canonical links are merged away
--   main      the row of `pages` that stands for all the URLs of that name
--   page      the row that says what a request for it gives, which may be of another spelling
--   web       whether it is http or https
--   internal  whether it is on a crawled site
CREATE TABLE url_pages AS
WITH tried AS (
    SELECT *, (links IS NULL, spelled != merged, status IS NULL, id != merged, id) AS preference
    FROM pages JOIN aliases USING (id)
),
of_name AS (SELECT merged, arg_min(id, preference) AS id FROM tried GROUP BY merged),
of_spelling AS (SELECT spelled, arg_min(id, preference) AS id FROM tried GROUP BY spelled),
answered AS (SELECT id FROM pages WHERE status IS NOT NULL)
SELECT
    aliases.id, merged, of_name.id AS main, coalesce(answered.id, of_spelling.id, main) AS page,
    web, internal
FROM aliases
LEFT JOIN answered USING (id) LEFT JOIN of_spelling USING (spelled) LEFT JOIN of_name USING (merged)
ORDER BY aliases.id;

DROP TABLE aliases;

CREATE MACRO merged_page(address) AS (
    SELECT merged FROM url_pages WHERE id = (SELECT id FROM urls WHERE value = address)
);

CHECKPOINT;
