-- Strings are standard: a backslash is itself. Every ORDER BY under a LIMIT leaves no ties.

-- 1 to 8: scans
SELECT count(*) FROM events;
SELECT count(*) FROM events WHERE campaign_id <> 0;
SELECT sum(campaign_id) AS s, count(*) AS c, avg(screen_width) AS a FROM events;
SELECT avg(response_bytes) AS a, max(load_millis) AS m, sum(order_value) AS s FROM events;
SELECT min(event_date) AS earliest, max(event_date) AS latest FROM events;
SELECT campaign_id, count(*) AS c FROM events WHERE campaign_id <> 0
GROUP BY campaign_id ORDER BY c DESC, campaign_id;
SELECT sum(screen_width) AS s0, sum(screen_width + 1) AS s1, sum(screen_width + 2) AS s2,
       sum(window_width - screen_width) AS s3, sum(window_height + screen_height) AS s4
FROM events;
SELECT date_trunc('hour', event_time) AS h, count(*) AS c FROM events WHERE is_refresh = 0
GROUP BY 1 ORDER BY c DESC, h LIMIT 10;

-- 9 to 14: COUNT DISTINCT
SELECT count(DISTINCT user_id) FROM events;
SELECT count(DISTINCT search_phrase) FROM events;
SELECT region_id, count(DISTINCT user_id) AS u FROM events
GROUP BY region_id ORDER BY u DESC, region_id LIMIT 10;
SELECT region_id, sum(campaign_id) AS s, count(*) AS c, avg(screen_width) AS w,
       count(DISTINCT user_id) AS u
FROM events GROUP BY region_id ORDER BY c DESC, region_id LIMIT 10;
SELECT phone_maker, phone_model, count(DISTINCT user_id) AS u FROM events WHERE phone_model <> ''
GROUP BY phone_maker, phone_model ORDER BY u DESC, phone_maker, phone_model LIMIT 10;
SELECT search_phrase, count(DISTINCT user_id) AS u FROM events WHERE search_phrase <> ''
GROUP BY search_phrase ORDER BY u DESC, search_phrase LIMIT 10;

-- 15 to 22: many groups
SELECT search_engine_id, search_phrase, count(*) AS c FROM events WHERE search_phrase <> ''
GROUP BY search_engine_id, search_phrase ORDER BY c DESC, search_engine_id, search_phrase LIMIT 10;
SELECT user_id, count(*) AS c FROM events GROUP BY user_id ORDER BY c DESC, user_id LIMIT 10;
SELECT user_id, search_phrase, count(*) AS c FROM events
GROUP BY user_id, search_phrase ORDER BY c DESC, user_id, search_phrase LIMIT 10;
SELECT user_id, extract(minute FROM event_time) AS m, search_phrase, count(*) AS c FROM events
GROUP BY 1, 2, 3 ORDER BY c DESC, user_id, m, search_phrase LIMIT 10;
SELECT watch_id, client_ip, count(*) AS c, sum(is_refresh) AS r, avg(screen_width) AS w FROM events
GROUP BY watch_id, client_ip ORDER BY c DESC, watch_id LIMIT 10;
SELECT url, count(*) AS c FROM events GROUP BY url ORDER BY c DESC, url LIMIT 10;
SELECT client_ip, client_ip - 1 AS a, client_ip - 2 AS b, count(*) AS c FROM events
GROUP BY 1, 2, 3 ORDER BY c DESC, client_ip LIMIT 10;
SELECT site_id, avg(char_length(url)) AS l, count(*) AS c FROM events WHERE url <> ''
GROUP BY site_id HAVING count(*) > 20000 ORDER BY l DESC, site_id LIMIT 25;

-- 23 to 26: LIKE and regular expressions
SELECT count(*) FROM events WHERE url LIKE '%lantern%';
SELECT search_phrase, min(url) AS u, count(*) AS c FROM events
WHERE url LIKE '%lantern%' AND search_phrase <> ''
GROUP BY search_phrase ORDER BY c DESC, search_phrase LIMIT 10;
SELECT search_phrase, min(url) AS u, min(title) AS t, count(*) AS c, count(DISTINCT user_id) AS d
FROM events WHERE title LIKE '%Lantern%' AND url NOT LIKE '%/forum/%' AND search_phrase <> ''
GROUP BY search_phrase ORDER BY c DESC, search_phrase LIMIT 10;
SELECT regexp_replace(referer, '^https?://(?:www\.)?([^/]+)/.*$', '\1') AS host,
       avg(char_length(referer)) AS l, count(*) AS c, min(referer) AS r
FROM events WHERE referer <> '' GROUP BY 1 HAVING count(*) > 3000 ORDER BY c DESC, host LIMIT 25;

-- 27 to 30: TopN
SELECT * FROM events WHERE url LIKE '%lantern%' ORDER BY event_time, event_id LIMIT 10;
SELECT * FROM events ORDER BY response_bytes DESC, event_id LIMIT 10;
SELECT search_phrase, event_time, event_id FROM events WHERE search_phrase <> ''
ORDER BY event_time, event_id LIMIT 10;
SELECT search_phrase FROM events WHERE search_phrase <> '' ORDER BY search_phrase LIMIT 10;

-- 31 to 35: look-ups, and one site's dashboard
SELECT * FROM events WHERE event_id = 3000003;
SELECT event_id FROM events WHERE user_id = 4611686018427387904 OR user_id < 9000000000000
ORDER BY event_id;
SELECT url, count(*) AS c FROM events
WHERE site_id = 2 AND event_date >= DATE '2024-07-08' AND event_date <= DATE '2024-07-21'
  AND is_refresh = 0
GROUP BY url ORDER BY c DESC, url LIMIT 10;
SELECT traffic_source, search_engine_id,
       CASE WHEN search_engine_id = 0 AND campaign_id = 0 THEN referer ELSE '' END AS source,
       url, count(*) AS c
FROM events WHERE site_id = 2 AND is_refresh = 0
GROUP BY 1, 2, 3, 4 ORDER BY c DESC, traffic_source, search_engine_id, source, url
LIMIT 10 OFFSET 1000;
SELECT window_width, window_height, count(*) AS c FROM events
WHERE site_id = 2 AND is_link = 0 AND traffic_source IN (-1, 6)
GROUP BY window_width, window_height ORDER BY c DESC, window_width, window_height LIMIT 10;
