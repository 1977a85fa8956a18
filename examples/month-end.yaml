# Monthly revenue for each shop in euros, each order at the rate of its day.
# An order can be amended or cancelled, and a month takes corrections for a week.
incremental: true
input: examples/month-end
timeField: placed
arrivalField: received
timeZone: Europe/Oslo
keyField: shop
idField: order
versionField: version
idWithin: 31d
where: state <> 'cancelled'
lookups:
  rate:
    input: examples/month-end-rates.csv
    keyField: ccy
    timeField: day
    validFor: 1d
fields:
  eur: ROUND(amount * rate.toEur, 2)
aggregate: count,sum:eur
window: 1mo
watermarkDelay: 1h
allowedLateness: 7d
