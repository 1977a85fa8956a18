# Monthly revenue for each shop. An order can be amended or cancelled, and a month takes corrections for a week.
input: examples/month-end.csv
timeField: placed
arrivalField: received
timeZone: Europe/Oslo
keyField: shop
idField: order
versionField: version
idWithin: 31d
where: state <> 'cancelled'
aggregate: count,sum:amount
window: 1mo
watermarkDelay: 1h
allowedLateness: 7d
