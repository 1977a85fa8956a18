# Revenue by calendar month, with a week for late sales. docs/reconcile.md walks through it.
timeField: time
aggregate: sum:amount
window: 1mo
watermarkDelay: 0
allowedLateness: 7d
warnIfAuditedOver: 5%
