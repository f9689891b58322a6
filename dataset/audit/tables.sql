-- The audit's three tables, from the index and from what audit.py adds to it:
--   depths (id, depth), ranks (merged, rank, pagerank), failures (id, reason, caveat),
--   chains (id, hops, destination, last, chain) and the variable `caveat`.

-- A link counts for the page that it finally reaches, and also for the URL that it requests.
CREATE OR REPLACE TEMP VIEW inlinks AS
SELECT credited.page, links.source, links.role, links.text
FROM links
JOIN (
    SELECT id, merged, main AS page FROM url_pages WHERE main IS NOT NULL
    UNION ALL
    SELECT id, merged, page FROM url_pages WHERE page != main
) credited ON credited.id = links.target
JOIN (FROM url_pages WHERE id IN (SELECT id FROM pages)) origin ON origin.id = links.source
WHERE origin.merged != credited.merged;

CREATE OR REPLACE TEMP TABLE inlink_counts AS
SELECT
    page AS id,
    count(*) FILTER (role = 'navigation') AS navigation,
    count(*) FILTER (role = 'suggestion') AS suggestion,
    count(*) FILTER (role = 'action') AS action
FROM inlinks GROUP BY page;

CREATE OR REPLACE TEMP TABLE citations AS
SELECT page AS id, count(DISTINCT source) AS pages
FROM inlinks WHERE role = 'suggestion' GROUP BY page;

CREATE OR REPLACE TEMP TABLE anchor_texts AS
WITH commonest AS (
    SELECT page, min({'fewer': -links, 'text': text}, 5) AS anchors
    FROM (
        SELECT page, text, count(*) AS links FROM inlinks
        WHERE text NOT IN (SELECT id FROM texts WHERE value = '') GROUP BY ALL
    )
    GROUP BY page
)
SELECT page AS id, string_agg(format('{} ({})', value, -fewer), ' | ' ORDER BY fewer, text) AS texts
FROM (SELECT page, unnest(anchors, recursive := true) FROM commonest) JOIN texts ON texts.id = text
GROUP BY page;

CREATE OR REPLACE TABLE audit_pages AS
WITH facts AS (
    SELECT
        pages.url,
        pages.status,
        -- A canonical page that only its duplicates lead to is as deep as they are.
        coalesce(depth, CASE WHEN id = main THEN min(depth) OVER (PARTITION BY main) END) AS depth,
        pages.title,
        pages.canonical,
        pages.noindex,
        pages.in_sitemap,
        pages.redirect,
        pages.skipped,
        CASE WHEN id = main THEN rank END AS rank,
        CASE WHEN id = main THEN pagerank END AS pagerank,
        coalesce(inlink_counts.navigation, 0) AS navigation_inlinks,
        coalesce(inlink_counts.suggestion, 0) AS suggestion_inlinks,
        coalesce(inlink_counts.action, 0) AS action_inlinks,
        coalesce(citations.pages, 0) AS citing_pages,
        anchor_texts.texts AS anchor_texts,
        pages.links IS NOT NULL AND id = main AS content,
        inlink_counts.id IS NOT NULL AS linked
    FROM pages
    JOIN url_pages USING (id)
    JOIN depths USING (id)
    LEFT JOIN ranks USING (merged)
    LEFT JOIN inlink_counts USING (id)
    LEFT JOIN citations USING (id)
    LEFT JOIN anchor_texts USING (id)
    WHERE internal OR pages.status IS NOT NULL
)
SELECT
    * EXCLUDE (content, linked),
    content AND citing_pages = 0 AS uncited,
    content AND in_sitemap IS TRUE AND NOT linked AND depth IS NULL AS orphan,
    CASE WHEN content AND (uncited OR depth IS NULL) THEN getvariable('caveat')::VARCHAR END AS caveat
FROM facts
ORDER BY rank NULLS LAST, depth NULLS LAST, url;

-- What is wrong with requesting a URL: it fails, its redirects end in a failure, or they loop.
CREATE OR REPLACE TEMP TABLE broken_urls AS
SELECT id, reason, caveat, NULL AS destination FROM failures WHERE id NOT IN (SELECT id FROM chains)
UNION ALL
SELECT chains.id, coalesce(reason, 'redirect-loop'), caveat, destination
FROM chains LEFT JOIN failures ON failures.id = last
WHERE reason IS NOT NULL OR destination IS NULL;

-- The places where a link to a broken or redirecting URL must be mended. A writer's link has a
-- place on each page. A template's links share one if they have the same slot or the same text.
CREATE OR REPLACE TEMP TABLE places AS
WITH faulty AS NOT MATERIALIZED (
    SELECT links.*, page, coalesce(slot, -1 - text) AS slot_or_text
    FROM links JOIN url_pages ON url_pages.id = target
    WHERE page IN (SELECT id FROM broken_urls UNION SELECT id FROM chains)
),
named AS (SELECT page, role, slot_or_text, min(text) AS name FROM faulty GROUP BY ALL),
grouped AS (
    SELECT
        page, role, min(id) AS first_link, arg_min(source, id) AS source,
        arg_min(target, id) AS target, arg_min(text, id) AS text,
        count(DISTINCT source) AS pages, count(*) AS links
    FROM faulty JOIN named USING (page, role, slot_or_text)
    GROUP BY page, role, CASE WHEN role = 'suggestion' THEN source ELSE name END
)
SELECT
    page, role, grouped.pages, grouped.links, sources.url AS source, targets.value AS target,
    texts.value AS text,
    row_number() OVER (ORDER BY role != 'suggestion', grouped.pages DESC, page, first_link) AS place
FROM grouped
JOIN pages sources ON sources.id = source
JOIN urls targets ON targets.id = target
JOIN texts ON texts.id = text;

CREATE OR REPLACE TABLE audit_broken AS
SELECT source, target, text, role::VARCHAR AS role, reason, pages, destination, caveat
FROM places JOIN broken_urls ON broken_urls.id = page
ORDER BY place;

CREATE OR REPLACE TABLE audit_redirects AS
WITH linked AS (
    SELECT
        page AS id, min(place) AS place, arg_min(role, place) AS role, arg_min(text, place) AS text,
        sum(links)::BIGINT AS links, array_to_string(arg_min(source, place, 100), ' ') AS sources
    FROM places GROUP BY page
)
SELECT
    pages.url, hops, destination, pages.status, ending.status AS destination_status,
    destination IS NULL AS loop, role::VARCHAR AS role, text, coalesce(linked.links, 0) AS links,
    sources, chain
FROM chains
JOIN pages USING (id)
LEFT JOIN linked USING (id)
LEFT JOIN pages ending ON ending.id = last
ORDER BY role IS DISTINCT FROM 'suggestion', role IS NULL, loop DESC, hops DESC, place, pages.url;
