# Net revenue for each country and business day. docs/asking.md goes through it.
input: examples/orders.csv
timeField: time
timeZone: Europe/Berlin
keyField: country
where: status <> 'test'
fields:
  net: CASE WHEN status = 'refunded' THEN -cents ELSE cents END * 0.01
aggregate: sum:net,distinct:customer
window: 1d
windowOffset: 4h
watermarkDelay: 10m
allowedLateness: 2h
