# Daily sales for each shop, from files that arrive each night. A day takes corrections for one more day.
incremental: true
timeField: time
keyField: shop
aggregate: count,sum:amount
window: 1d
watermarkDelay: 1h
allowedLateness: 1d
