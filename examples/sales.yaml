# Half an hour of sales from three shops, some of which reached the log minutes after they were made.
# The data is the output of: ./latecomer generate --events=1800
input: examples/sales.csv
timeField: time
keyField: shop
aggregate: count,sum:amount
window: 10m
watermarkDelay: 10s
allowedLateness: 2m
