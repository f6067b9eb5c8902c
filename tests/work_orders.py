"""Work orders with assets, untidy sites and a distribution list, for the tests of what reports are counted by."""

CIRCULATION = "\n\nDistribution: Zorblatt stores office, Zorblatt planning desk,\nZorblatt duty manager"
_ROWS = [
    ("P-101A", "PORT ELLEN", "open", "The mechanical seal of P-101A is leaking oil. Replaced the seal and the gasket."),
    ("p101a", "Port Ellen", "closed", "Oil is leaking from the P-101A mechanical seal. Fitted a new seal."),
    ("P-101A", "Port Ellen", "closed", "Repainted the guard rail beside P-101A, where rust had come through."),
    ("P-202B", "Watts Bar 1, Watts Bar 2", "open", "P-202B motor tripped on overload. The overload relay was reset."),
    ("F-7", "Watts Bar 2", "Retracted", "The fan belt of F-7 snapped during start-up, and a spare belt was fitted."),
    ("N/A", "Islay", "closed", "A lamp in the stairwell was out. This report is withdrawn, as the lamp was off."),
]
WORK_ORDERS = [
    {"id": f"WO-{n}", "date": f"202{3 + n // 4}-0{n}-15", "site": site, "Equipment Tag": tag, "status": status}
    | {"hours": 4 * n, "topic": "=1+1", "text": text + CIRCULATION * (n > 2)}
    for n, (tag, site, status, text) in enumerate(_ROWS, 1)
]
