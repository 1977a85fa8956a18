# Daily revenue for each shop, from Debezium's change events for a PostgreSQL table of orders.
input: kafka://localhost:9092/shop.public.orders
fields:
  order: coalesce(after.id, before.id)
  placed: coalesce(after.placed_at, before.placed_at)
  shop: coalesce(after.shop, before.shop)
  amount: after.amount
idField: order
versionField: source.lsn
idWithin: 7d
where: op <> 'd'
timeField: placed
timeFormat: iso
keyField: shop
aggregate: count,sum:amount
window: 1d
watermarkDelay: 1m
allowedLateness: 3d
