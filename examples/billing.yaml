# Each customer's monthly usage, at 9 cents a gigabyte. Usage is counted up to 60 days late.
incremental: true
timeField: time
keyField: customer
fields:
  usd: ROUND(gb * 0.09, 2)
aggregate: sum:gb,sum:usd
window: 1mo
watermarkDelay: 1h
allowedLateness: 60d
