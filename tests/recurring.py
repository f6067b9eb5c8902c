"""Reports that recur, for the tests of recurrences. They go after the sample's first batch."""


def _report(id_, date, site, title, text):
    return {"id": id_, "date": date, "site": site, "title": title, "text": text}


def airlock(number, date, who, more=""):
    text = (
        f"{who} opened both doors of the personnel airlock at the same time. The interlock lamp was dark, and the "
        f"doors were closed again within ten seconds. Containment pressure recovered. {more}"
    )
    return _report(f"AL-2025-{number:03}", date, "Harbour Plant", "Both airlock doors open", text.strip())


AIRLOCKS = [
    airlock(1, "2025-02-03", "A fitter", "A waiver was granted for the interlock."),
    airlock(2, "2025-03-14", "Two cleaners", "The waiver stays in force."),
    airlock(3, "2025-05-20", "A guard", "A similar event was reported in 25-001."),
]
CRANE = [
    _report(
        "CR-1",
        "2025-04-02",
        "Quay",
        "Gantry crane dropped a pallet",
        "On April 1, 2025 the gantry crane at berth 17 dropped a pallet of 450 kg when its sling parted. "
        "The pallet struck a parked forklift and spilled copper ingots. Nobody was hurt.",
    ),
    _report(
        "CR-2",
        "2025-04-09",
        "Quay",
        "Forklift hit by falling load",
        "I had left my forklift at berth 17 on 1 April 2025. A sling parted above it, and 450 kg of copper ingots "
        "fell from the gantry crane onto the cab.",
    ),
]
