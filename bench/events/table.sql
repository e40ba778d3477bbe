-- For DuckDB. Every value is a function of the row's number, so the table is the same each time.
-- Rows are in the order of their site and id, and a visit is four rows by one user.

CREATE MACRO unit(seed, salt) AS (hash(seed * 64 + salt) >> 11) / pow(2, 53);
-- From 0 up to n. The higher the power, the more often it is small.
CREATE MACRO skewed(seed, salt, n, power) AS floor(n * pow(unit(seed, salt), power))::BIGINT;
CREATE MACRO wide_id(seed, salt) AS (hash(seed * 64 + salt) >> 1)::BIGINT;
CREATE MACRO word(seed, salt) AS
    ['news', 'sport', 'video', 'catalog', 'forum', 'photo', 'travel', 'auto', 'realty', 'music',
     'weather', 'recipe', 'market', 'games', 'health', 'school', 'garden', 'mobile', 'finance',
     'culture', 'science', 'fashion', 'cinema', 'family', 'career', 'review', 'ticket', 'outdoor',
     'kitchen', 'history', 'library', 'compass'][1 + skewed(seed, salt, 32, 1)];
CREATE MACRO address(page) AS concat(
    'https://', CASE WHEN page % 3 = 0 THEN 'www.' END, word(page % 5003, 40), page % 5003,
    '.example/', word(page, 41), '/', word(page, 42), '-', word(page, 43), '-', page, '.html',
    CASE WHEN page % 2 = 0 THEN
        concat('?from=', word(page, 44), '&session=', hex(wide_id(page, 45))) END,
    CASE WHEN page % 2999 = 7 THEN '&promo=lantern' END);

WITH numbers AS (
    SELECT i, i // 4 AS visit, i / getvariable('rows') AS place,
           skewed(visit, 1, getvariable('rows') // 2, 2) AS person,
           skewed(i, 2, getvariable('rows') // 3, 4) AS page,
           skewed(visit, 3, getvariable('rows') // 3, 3) AS source,
           skewed(visit, 4, getvariable('rows') // 8, 3) AS phrase,
           TIMESTAMP '2024-07-01' + to_seconds(skewed(visit, 5, 31 * 86400 - 120, 1) + i % 4 * 30)
               AS moment
    FROM range(getvariable('rows')) AS numbers(i)
)
SELECT
    i * 3 AS event_id,
    wide_id(i, 6) AS watch_id,
    floor(6000 * pow(place, 4))::INTEGER AS site_id,
    moment AS event_time,
    moment::DATE AS event_date,
    wide_id(person, 7) AS user_id,
    (wide_id(person // 2, 8) >> 32)::INTEGER AS client_ip,
    skewed(person, 9, 9000, 6)::INTEGER AS region_id,
    address(page) AS url,
    wide_id(page, 10) AS url_hash,
    CASE WHEN visit % 5 = 0 THEN '' ELSE address(source) END AS referer,
    wide_id(source, 10) AS referer_hash,
    concat(word(page // 2, 11), ' and ', word(page // 2, 12), ': the ', word(page // 2, 13),
           ' guide, part ', page // 2, CASE WHEN page // 2 % 997 = 5 THEN ' | Lantern' END) AS title,
    CASE WHEN unit(visit, 14) < 0.13
         THEN concat(word(phrase, 15), ' ', word(phrase, 16), ' ', phrase) ELSE '' END
        AS search_phrase,
    skewed(visit, 17, 90, 8)::SMALLINT AS search_engine_id,
    (CASE WHEN unit(visit, 18) < 0.01 THEN 1 + skewed(visit, 19, 18, 3) ELSE 0 END)::SMALLINT
        AS campaign_id,
    CASE WHEN unit(person, 20) < 0.06 THEN concat('model ', skewed(person, 21, 160, 4)) ELSE '' END
        AS phone_model,
    skewed(person, 22, 40, 5)::SMALLINT AS phone_maker,
    (320 + 16 * skewed(person, 23, 140, 1.5))::SMALLINT AS screen_width,
    (240 + 12 * skewed(person, 24, 100, 1.5))::SMALLINT AS screen_height,
    (300 + skewed(visit, 25, 1700, 1))::SMALLINT AS window_width,
    (200 + skewed(visit, 26, 900, 1))::SMALLINT AS window_height,
    (unit(i, 27) < 0.07)::SMALLINT AS is_refresh,
    (unit(i, 28) < 0.1)::SMALLINT AS is_link,
    (unit(i, 29) < 0.01)::SMALLINT AS is_download,
    (skewed(visit, 30, 10, 2) - 1)::SMALLINT AS traffic_source,
    ['en', 'de', 'fr', 'es', 'pt', 'ja', 'zh', 'ru'][1 + skewed(person, 31, 8, 3)] AS browser_language,
    concat('Browser/', skewed(person, 32, 130, 2), '.0 (', word(person % 7, 33), ')') AS user_agent,
    skewed(person, 34, 6, 1)::SMALLINT AS age_group,
    skewed(i, 35, 30000, 5)::INTEGER AS load_millis,
    skewed(i, 36, 2000000, 3)::INTEGER AS response_bytes,
    CASE WHEN unit(i, 37) < 0.02 THEN round(unit(i, 38) * 500, 2) END AS order_value
FROM numbers
