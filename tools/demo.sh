#!/usr/bin/env bash
# `./dev demo`: Tarn writes a small lake in FOLDER, queries it, and on a terminal opens its shell.
# usage: demo.sh TARN FOLDER
set -euo pipefail

tarn=$1
folder=$2

# Shows a statement, and runs it in the sample database.
show() {
  printf '\n-- %s\n%s;\n' "$1" "$2"
  local TIMEFORMAT='(%R s, start-up included)'
  time "$tarn" sql --data-dir state -e "USE lake.shop; $2"
}

rm -rf "$folder/lake" "$folder/state"
mkdir -p "$folder"/lake/shop/{orders,products,customers}
cd "$folder"

echo "Writing a sample lake in $folder/lake"
"$tarn" sql --data-dir state >/dev/null <<'END'
SELECT number AS product_id,
       concat('product ', number) AS name,
       CASE number % 5 WHEN 0 THEN 'books' WHEN 1 THEN 'garden' WHEN 2 THEN 'music'
                       WHEN 3 THEN 'tools' ELSE 'toys' END AS category,
       CAST((number * 7919 % 9973 + 99) * 0.01 AS DECIMAL(8, 2)) AS price
FROM numbers("number" = "2000")
INTO OUTFILE 'lake/shop/products/part_' FORMAT AS PARQUET;

SELECT number AS customer_id,
       CASE number * number % 7 WHEN 0 THEN 'Africa' WHEN 1 THEN 'Americas' WHEN 2 THEN 'Asia'
                                ELSE 'Europe' END AS region
FROM numbers("number" = "200000")
INTO OUTFILE 'lake/shop/customers/part_' FORMAT AS PARQUET;

SELECT number AS order_id,
       DATE '2024-01-01' + INTERVAL CAST(number DIV 6850 AS INT) DAY AS ordered_on,
       number * 48271 % 2147483647 % 190000 AS customer_id,
       number * number % 1000003 % 2000 AS product_id,
       CAST(1 + number * 31 % 17 % 5 AS INT) AS quantity
FROM numbers("number" = "5000000")
INTO OUTFILE 'lake/shop/orders/part_' FORMAT AS PARQUET;

CREATE CATALOG lake PROPERTIES ('type' = 'files', 'warehouse' = 'lake');
END

show "A file, a glob or a folder is a table, with no set-up." \
  "SELECT count(*) AS orders, min(ordered_on) AS first_day, max(ordered_on) AS last_day
FROM 'lake/shop/orders/*.parquet'"

show "A catalog shows a lake's folders as databases and tables." "SHOW TABLES FROM lake.shop"

show "Join five million orders to their products and customers; money adds up exactly." \
  "SELECT region, category, sum(quantity * price) AS revenue
FROM orders JOIN products USING (product_id) JOIN customers USING (customer_id)
GROUP BY region, category ORDER BY revenue DESC LIMIT 5"

show "A correlated subquery runs as one join." \
  "SELECT region, count(*) AS never_ordered FROM customers c
WHERE NOT EXISTS (SELECT * FROM orders o WHERE o.customer_id = c.customer_id)
GROUP BY region ORDER BY region"

show "See what a query read, and what it skipped." \
  "EXPLAIN ANALYZE SELECT sum(quantity) FROM orders WHERE ordered_on = '2025-06-01'"

printf '\nTo come back: cd %q && %q sql --data-dir state\n' "$folder" "$tarn"
if [[ -t 0 && -t 1 ]]; then
  printf 'Try: USE lake.shop; DESC orders;\n\n'
  exec "$tarn" sql --data-dir state
fi
